"""What may stand among the words of any text, and is not one of them."""

import re
from collections.abc import Iterator

from rl_compress.documents.passage import Kind, Piece
from rl_compress.documents.wrapping import OPENS_MARKUP
from rl_compress.text.sentence import Span

ESCAPE = r"\x1b(?:\[[0-?]{0,40}[ -/]{0,4}[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[ -/]{0,2}[0-~])"
TAG = r"</?[A-Za-z_][\w:.-]{0,60}(?:\s+[\w:.-]+(?:\s*=\s*(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s\"'<>]+))?){0,20}\s*/?>"
NAME = r"[A-Z][\w.'’-]{0,20}(?: [A-Z\d][\w.'’-]{0,20}){0,2}"  # of a speaker
_SLOTS = [
    r"\{\{[^{}\n]{0,200}\}\}|\{%[^%\n]{0,200}%\}",
    r"\$?\{[^{}\n]{0,400}(?:\{[^{}\n]{0,400}\}[^{}\n]{0,400}){0,8}\}",  # also small JSON objects
    r"\[(?:\"[^\"\n]{0,80}\",? ?){1,30}\]",
    r"%(?:\(\w{1,40}\)|\d\$)[sdfr]|(?<![\w%])%[sd]\b|(?<![\w$])\$[A-Z][A-Z\d_]{2,40}\b",
    r"\[\[[^\[\]\n]{1,200}\]\]|\[/?[A-Z][A-Z_ ]{2,40}\](?![(\[])|<\|[\w/]{1,40}\|>|<<[\w/ ]{1,40}>>",
]
_FOOTNOTE = r"\[\^[^\]\s]{1,40}\]"  # its note would be orphaned
_CODE = r"(?<![`\w])`[^`\n]{1,200}`"
_INLINE = re.compile(rf"(?P<code>{_CODE})|(?P<mark>{ESCAPE}|{TAG}|{_FOOTNOTE})|(?P<slot>{'|'.join(_SLOTS)})")
_CLUE = re.compile(r"[\x1b<{\[%$]")
_LINE_START = re.compile(rf"(?:^|(?<=[\r\n]))[ \t]*(?P<marker>{OPENS_MARKUP.pattern})")
# What the parser is shown in place of something that it could not read.
STAND_IN = "X"


def inline_pieces(source: str, start: int, end: int) -> Iterator[Piece]:
    for match in _INLINE.finditer(source, start, end) if _CLUE.search(source, start, end) else ():
        if match.lastgroup != "code":  # the tokenizer keeps that whole
            yield Piece.text(start, source[start : match.start()])
            is_word = match.lastgroup == "slot" or _stands_for_a_word(source, match)
            yield Piece(match.start(), match[0], STAND_IN * is_word, Kind.KEPT if is_word else Kind.MARK)
            start = match.end()
    yield Piece.text(start, source[start:end])


def _stands_for_a_word(source: str, tag: re.Match[str]) -> bool:
    """As in "put it in <answer> tags"."""
    before, after = source[max(0, tag.start() - 1) : tag.start()], source[tag.end() : tag.end() + 1]
    return tag[0].startswith("<") and before == " " and after in " .,;:"


def loose_markup(text: str) -> list[Span]:
    markers = (match.span("marker") for match in _LINE_START.finditer(text))
    return sorted([*markers, *(match.span() for match in _INLINE.finditer(text) if match.lastgroup != "code")])
