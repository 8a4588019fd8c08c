"""One text while it is being shortened."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rl_compress.compression import Compression, Status, left_whole
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded
from rl_compress.documents.formats import read_layout
from rl_compress.documents.layout import FEWEST_WORDS, Block, source_lines
from rl_compress.documents.passage import Rewritten
from rl_compress.english.language import is_code, is_english
from rl_compress.shortening.options import Options
from rl_compress.text.holds import NO_HOLDS, Holds
from rl_compress.text.rebuild import Edit, edits_of, rebuild
from rl_compress.text.sentence import Mask, Sentence, Span

_LETTER = re.compile(r"[^\W\d_]")


@dataclass
class Prose:
    """A passage that can be compressed."""

    number: int  # among the layout's passages
    text: str
    holds: Holds
    may_go: bool
    sentence: Sentence = None  # type: ignore[assignment]  # once it is parsed
    decoded: Decoded | None = None


class Draft:
    def __init__(self, source: str, options: Options) -> None:
        self.source, self._is_document = source, options.input_format is not None
        self.layout = read_layout(source, options.input_format, options.max_line_chars)
        # The decoders can then measure the final text themselves.
        self.is_plain = self.layout.is_plain and not self._is_document and not options.protect
        self.too_long: set[int] = set()  # the blocks that cannot meet a limit of their own
        self._rewritten: list[Rewritten | None] = [None] * len(self.layout.passages)
        protected = merged(match.span() for pattern in options.protect for match in pattern.finditer(source))
        self.prose = [
            Prose(number, source, NO_HOLDS, True)
            if self.is_plain
            else Prose(number, passage.text, passage.holds(protected, not options.max_cps), passage.may_go)
            for number, passage in enumerate(self.layout.passages)
            if (self.is_plain or _LETTER.search(passage.text)) and is_english(passage.text)
        ]

    def decide(self, prose: Prose, decoded: Decoded) -> None:
        prose.decoded, self._rewritten[prose.number] = decoded, None
        if not self.is_plain and not all(decoded.mask):
            self._rewritten[prose.number] = self.layout.passages[prose.number].rewrite(_edits(prose, decoded.mask))

    def text_of(self, block: Block) -> str | None:
        return self.layout.text_of(block, self._rewritten)

    def text(self) -> str:
        if self.is_plain and self.prose:
            return self._plain(self.prose[0].decoded).text
        return self.layout.assembled([text for _, text in self._blocks()])

    def _blocks(self) -> Iterator[tuple[Block, str]]:
        """Each with its new text. Where the cuts would make or break markup, its passages are left as they were."""
        by_number = {prose.number: prose for prose in self.prose}
        texts = list(map(self.text_of, self.layout.blocks))
        while None in texts:
            for block in (block for block, text in zip(self.layout.blocks, texts, strict=True) if text is None):
                for prose in filter(None, map(by_number.get, block.passages)):
                    if prose.decoded:
                        self.decide(prose, prose.decoded.undone())
            texts = list(map(self.text_of, self.layout.blocks))
        return zip(self.layout.blocks, texts, strict=True)  # type: ignore[arg-type]

    def result(self, request: Request, fits: bool | None = None) -> Compression:
        """`fits` is given where the limit is not this text's alone."""
        if not self.prose and not self._is_document:
            is_foreign = self.layout.passages or is_code(self.source) or len(self.source.split()) >= FEWEST_WORDS
            if is_foreign:
                return replace(left_whole(self.source, "unsupported"), parts=tuple(self._faults()))
        result = self._plain(self.prose[0].decoded) if self.is_plain else self._assembled()
        if (fits is None and request.load(result.text) > 1) or fits is False or self.too_long:
            result = replace(result, status="cannot_fit")
        if request.alternatives:
            result = replace(result, alternatives=tuple(self._alternatives(request)))
        return _rounded(result)

    def _plain(self, decoded: Decoded | None) -> Compression:
        if decoded is None or all(decoded.mask):
            return replace(left_whole(self.source, "unchanged"), confidence=decoded.confidence if decoded else None)
        rebuilt, ratio = rebuild(self.prose[0].sentence, decoded.mask), sum(decoded.mask) / len(decoded.mask)
        return Compression(rebuilt.text, self.source, rebuilt.spans, ratio, "ok", confidence=decoded.confidence)

    def _assembled(self) -> Compression:
        blocks = list(self._blocks())
        text = self.layout.assembled([text for _, text in blocks])
        deleted = [span for each in filter(None, self._rewritten) for span in each.deleted]
        whole = self._compression(text, (0, len(self.source)), deleted, self.prose)
        if not self._is_document:
            return replace(whole, parts=tuple(self._faults()))
        by_number, parts = {prose.number: prose for prose in self.prose}, []
        for number, (block, text) in enumerate(blocks):
            span, own = self.layout.span_of(block), [by_number[n] for n in block.passages if n in by_number]
            part = self._compression(text, span, self.layout.deleted_in(block, self._rewritten), own)
            if block.seconds:  # a cue holds only some of its passages' tokens
                part = replace(part, ratio=len(text.split()) / len(part.source.split()))
            is_foreign = not own and any(_LETTER.search(self.layout.passages[n].text) for n in block.passages)
            status: Status = "cannot_fit" if number in self.too_long else "unsupported" if is_foreign else part.status
            parts.append(replace(part, status=status, line=self._line_of(span)))
        return replace(whole, parts=tuple(sorted([*parts, *self._faults()], key=lambda part: part.line or 0)))

    def _faults(self) -> Iterator[Compression]:
        for span, message in self.layout.faults:
            yield replace(left_whole(self.source[slice(*span)], "error", message), line=self._line_of(span))

    def _compression(self, text: str, span: Span, deleted: Sequence[Span], prose: Sequence[Prose]) -> Compression:
        (start, end), decoded = span, [each.decoded for each in prose if each.decoded]
        edges = [start, *(edge for cut in merged(deleted) for edge in cut), end]
        spans = [(first - start, last - start) for first, last in zip(edges[::2], edges[1::2], strict=True)]
        tokens = sum(len(each.sentence) for each in prose)
        lost = sum(len(each.mask) - sum(each.mask) for each in decoded)
        confidence = min((each.confidence for each in decoded if each.confidence is not None), default=None)
        source, kept = self.source[start:end], [(first, last) for first, last in spans if first < last]
        if text == source:
            return replace(left_whole(source, "unchanged"), confidence=confidence and 1.0)
        return Compression(text, source, kept, 1 - lost / max(1, tokens), "ok", confidence=confidence)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [start for start, _ in source_lines(self.source)]

    def _line_of(self, span: Span) -> int:
        return bisect_right(self._line_starts, span[0])

    def _alternatives(self, request: Request) -> Iterator[Compression]:
        """Each differs in one passage, and the least sure passages come first."""
        varied = [(prose, prose.decoded) for prose in self.prose if prose.decoded and prose.decoded.alternatives]
        varied.sort(key=lambda each: each[1].confidence or 0.0)
        wanted = request.alternatives
        for prose, best in varied[:wanted]:
            for other in best.alternatives[:wanted]:
                self.decide(prose, other)
                result = self._plain(other) if self.is_plain else self._assembled()
                if prose.decoded is other and request.load(result.text) <= 1:
                    wanted -= 1
                    yield result
            self.decide(prose, best)


def _rounded(result: Compression) -> Compression:
    """A confidence's last digits depend on the other texts in its batch."""
    confidence = None if result.confidence is None else round(result.confidence, 4)
    if confidence == result.confidence and not result.alternatives:
        return result
    return replace(result, confidence=confidence, alternatives=tuple(map(_rounded, result.alternatives)))


def _edits(prose: Prose, mask: Mask) -> list[Edit]:
    """What is protected takes no new capital."""
    starts = {start for start, _ in prose.holds.kept}
    return [edit for edit in edits_of(prose.sentence, mask) if edit.is_cut or edit.start not in starts]


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order and apart, without the empty ones."""
    found: list[Span] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found
