"""A text as blocks of prose, with all that lies around them left as it is."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rl_compress.documents.passage import Line, Passage, Rewritten
from rl_compress.documents.wrapping import Wrap, keep_lines
from rl_compress.text.sentence import Span

MarkupFinder = Callable[[str], Sequence[Span]]

# With fewer words, a heading, a label or a table's cell is no sentence, and has nothing to spare.
FEWEST_WORDS = 5
_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")
_LINE_END = re.compile(r"[ \t]*(?:\r\n|\r|\n)?")
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n|\r|\n))*")
_AFTER_A_BLANK_LINE = re.compile(r"(?:^|\n\r?\n|\r\r)\Z")


def source_lines(source: str, start: int = 0, end: int | None = None) -> Iterator[Span]:
    """Without their endings. Only CR and LF end a line."""
    lines = _LINE.finditer(source, start, len(source) if end is None else end)
    return (line.span(1) for line in lines if line[0])


class Fault(NamedTuple):
    """Something broken, which is left as it is."""

    span: Span
    message: str


@dataclass(frozen=True)
class Block:
    """What is written anew as one: a paragraph, or a subtitle's cue."""

    lines: Sequence[tuple[int, int]]  # a passage's number and a line's number in it
    markup: MarkupFinder
    wrap: Wrap = keep_lines
    seconds: float | None = None  # for which a cue is shown

    @property
    def passages(self) -> list[int]:
        return list(dict.fromkeys(passage for passage, _ in self.lines))


@dataclass
class Layout:
    source: str
    passages: list[Passage] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)  # in the source's order
    faults: list[Fault] = field(default_factory=list)

    def add(self, passage: Passage, markup: MarkupFinder, wrap: Wrap = keep_lines) -> None:
        """As a block of its own."""
        self.blocks.append(Block([(len(self.passages), line) for line in range(len(passage.lines))], markup, wrap))
        self.passages.append(passage)

    @cached_property
    def is_plain(self) -> bool:
        """Whether it is one passage that is shown just as it is written."""
        return len(self.passages) == 1 and self.passages[0].text == self.source.strip()

    def lines_of(self, block: Block) -> list[Line]:
        return [self.passages[passage].lines[line] for passage, line in block.lines]

    def span_of(self, block: Block) -> Span:
        lines = self.lines_of(block)
        return lines[0][0].start, lines[-1][-1].end

    def deleted_in(self, block: Block, rewritten: Sequence[Rewritten | None]) -> list[Span]:
        start, end = self.span_of(block)
        changed = filter(None, (rewritten[passage] for passage in block.passages))
        return [span for each in changed for span in each.deleted if start <= span[0] < end]

    def text_of(self, block: Block, rewritten: Sequence[Rewritten | None]) -> str | None:
        """None where the cuts would make or break markup. In `rewritten`, a passage that stays as it is has None."""
        start, end = self.span_of(block)
        old, lines = self.source[start:end], self.lines_of(block)
        if not any(rewritten[passage] for passage in block.passages):
            return old
        own = {passage: rewritten[passage] or self.passages[passage].rewrite([]) for passage in block.passages}
        words = [own[passage].lines[line] for passage, line in block.lines]
        if list(map("".join, words)) == [self.source[line[0].start : line[-1].end] for line in lines]:
            return old
        new = block.wrap(words, [self.source[upper[-1].end : lower[0].start] for upper, lower in pairwise(lines)])
        deleted = {at - start for span in self.deleted_in(block, rewritten) for at in range(*span)}
        expected = [old[first:last] for first, last in block.markup(old) if first not in deleted]
        return new if [new[first:last] for first, last in block.markup(new)] == expected else None

    def assembled(self, texts: Sequence[str]) -> str:
        """With these in place of the blocks. One that has gone takes its line or its blank lines along."""
        pieces, done = [], 0
        for block, text in zip(self.blocks, texts, strict=True):
            start, end = self.span_of(block)
            pieces += [self.source[done:start], text]
            stands_apart = not text and _AFTER_A_BLANK_LINE.search(self.source[max(0, start - 4) : start])
            gone_too = None if text else (_BLANK_LINES if stands_apart else _LINE_END).match(self.source, end)
            done = gone_too.end() if gone_too else end
        return "".join([*pieces, self.source[done:]])
