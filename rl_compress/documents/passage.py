"""A stretch of prose as a compressor sees it, and the way from its cuts back to the source."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import accumulate, islice

from rl_compress.text.holds import Holds
from rl_compress.text.rebuild import Edit
from rl_compress.text.sentence import Span

_PUNCTUATION_THAT_FOLLOWS = re.compile(r"[.,;:?!)\]”]+(?= |$)")
_WORD_AND_SPACE = re.compile(r"[^ \t]+[ \t]*|[ \t]+")


class Kind(Enum):
    TEXT = 1  # shown as it is written, and cut anywhere between words
    WHOLE = 2  # whole or gone, such as a link
    KEPT = 3  # a word that must stay, such as a template's slot
    MARK = 4  # not shown, and it stays, such as a colour code


@dataclass(frozen=True)
class Piece:
    start: int  # in the source
    written: str
    shown: str
    kind: Kind

    @classmethod
    def text(cls, start: int, written: str) -> "Piece":
        return cls(start, written, written, Kind.TEXT)

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def closes(self) -> bool:
        return self.kind is Kind.MARK and self.written.startswith(("</", "[^", "\x1b[0m", "\x1b[m"))


Line = Sequence[Piece]  # with nothing between them in the source, and no space at either end


def trimmed(pieces: Sequence[Piece]) -> list[Piece]:
    """Without the space at either end."""
    pieces = [piece for piece in pieces if piece.written]
    while pieces and pieces[0].kind is Kind.TEXT and pieces[0].written[0].isspace():
        rest = pieces[0].written.lstrip()
        pieces[:1] = [Piece.text(pieces[0].end - len(rest), rest)] * bool(rest)
    while pieces and pieces[-1].kind is Kind.TEXT and pieces[-1].written[-1].isspace():
        rest = pieces[-1].written.rstrip()
        pieces[-1:] = [Piece.text(pieces[-1].start, rest)] * bool(rest)
    return pieces


@dataclass(frozen=True)
class Rewritten:
    """What is left of a passage."""

    lines: Sequence[Sequence[str]]  # each as its words, with their markup and the space after them
    deleted: Sequence[Span]  # of the source


@dataclass(frozen=True)
class Passage:
    """Sentences may run across its lines. Whatever lies between two lines is shown as one space."""

    lines: Sequence[Line]
    may_go: bool = False  # whether the text around it stands without it
    never_empty: Sequence[range] = field(default=(), kw_only=True)  # groups of lines that each keep a word

    @cached_property
    def text(self) -> str:
        return " ".join("".join(piece.shown for piece in line) for line in self.lines)

    @cached_property
    def _pieces(self) -> list[tuple[Piece, int]]:
        """Each with its offset in `text`."""
        placed: list[tuple[Piece, int]] = []
        for line, (start, _) in zip(self.lines, self.line_spans, strict=True):
            placed += zip(line, accumulate((len(piece.shown) for piece in line), initial=start), strict=False)
        return placed

    @cached_property
    def line_spans(self) -> list[Span]:
        """In `text`."""
        lengths = [sum(len(piece.shown) for piece in line) for line in self.lines]
        starts = accumulate((length + 1 for length in lengths), initial=0)
        return [(start, start + length) for start, length in zip(starts, lengths, strict=False)]

    def span_of(self, lines: range) -> Span:
        return self.line_spans[lines[0]][0], self.line_spans[lines[-1]][1]

    def holds(self, protected: Sequence[Span], guard_groups: bool) -> Holds:
        """`protected` are ranges of the source, in order and apart. `guard_groups` enforces `never_empty`."""
        kept, whole = list[Span](), list[Span]()
        for piece, at in self._pieces:
            touched = [(at + start, at + end) for start, end in _overlaps(piece, protected)]
            if piece.kind is Kind.TEXT:
                kept += touched
            elif piece.shown:
                (kept if touched or piece.kind is Kind.KEPT else whole).append((at, at + len(piece.shown)))
        return Holds(sorted(kept), whole, [self.span_of(lines) for lines in self.never_empty if guard_groups])

    def rewrite(self, edits: Sequence[Edit]) -> Rewritten:
        chars, gone = list(self.text), bytearray(len(self.text))
        for edit in edits:
            chars[edit.start : edit.end] = [""] * (edit.end - edit.start) if edit.is_cut else [edit.text]
            gone[edit.start : edit.end] = [edit.is_cut] * (edit.end - edit.start)
        for piece, at in self._pieces:
            own = slice(at, at + len(piece.shown))
            if piece.kind is not Kind.TEXT and any(gone[own]) and any(map(str.isalnum, chars[own])):
                chars[own], gone[own] = piece.shown, bytes(len(piece.shown))  # it stays, so its punctuation does
        for cut in edits:
            if cut.is_cut and cut.text and (at := gone.find(1, self._after_closing_tags(cut), cut.end)) >= 0:
                chars[at] = cut.text
        self._move_back_punctuation(chars)

        lines, deleted, placed = [], [], iter(self._pieces)
        for line in self.lines:
            words = [""]
            for piece, at in islice(placed, len(line)):
                own = slice(at, at + len(piece.shown))
                _append(words, piece, "".join(chars[own]), any(gone[own]))
                deleted += _deleted_of(piece, gone[own])
            lines.append(_without_outer_space(words))
        return Rewritten(lines, deleted)

    def _after_closing_tags(self, cut: Edit) -> int:
        """Where the space at a cut goes, as in "<i>big</i> dog"."""
        first, last = (bisect_right(self._pieces, at - 1, key=lambda each: each[1]) for at in (cut.start, cut.end))
        return max((at for piece, at in self._pieces[first:last] if piece.closes), default=cut.start)

    def _move_back_punctuation(self, chars: list[str]) -> None:
        """A stop or comma that a cut left at the start of a line belongs to the word before it."""
        for start, end in self.line_spans[1:]:
            if (
                start < end
                and not chars[start]
                and (marks := _PUNCTUATION_THAT_FOLLOWS.match("".join(chars[start:end])))
            ):
                word_end = next((at for at in reversed(range(start)) if chars[at].strip()), None)
                if word_end is not None:
                    for at in [at for at in range(start, end) if chars[at]][: marks.end()]:
                        chars[word_end], chars[at] = chars[word_end] + chars[at], ""


def _overlaps(piece: Piece, spans: Sequence[Span]) -> Iterator[Span]:
    """As offsets within the piece."""
    index = bisect_right(spans, piece.start, key=lambda span: span[1])
    while index < len(spans) and spans[index][0] < piece.end:
        yield max(spans[index][0] - piece.start, 0), min(spans[index][1], piece.end) - piece.start
        index += 1


def _append(words: list[str], piece: Piece, left: str, is_cut: bool) -> None:
    """`left` is what remains of the piece as it was shown. No line may break inside markup."""
    if piece.kind is Kind.TEXT or is_cut:
        parts = _WORD_AND_SPACE.findall(left)
    else:  # it takes no new capital, but it does take a stop
        parts = [piece.written + left[len(piece.shown) :]]
    for part in parts:
        if words[-1][-1:] in (" ", "\t") and not part.isspace():
            words.append("")
        words[-1] += part


def _without_outer_space(words: list[str]) -> list[str]:
    words = [word for word in words if word.strip()]
    return [*words[:-1], words[-1].rstrip(" \t")] if words else []


def _deleted_of(piece: Piece, gone: bytearray) -> list[Span]:
    if piece.kind is not Kind.TEXT:
        return [(piece.start, piece.end)] * any(gone)
    return [(piece.start + run.start(), piece.start + run.end()) for run in re.finditer(b"\x01+", gone)]
