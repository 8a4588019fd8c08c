"""HTML. It is never rebuilt from a tree, so all but the prose keeps its bytes."""

import html
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise
from typing import Any, NamedTuple

from rl_compress.documents.inline import STAND_IN, inline_pieces, loose_markup
from rl_compress.documents.layout import FEWEST_WORDS, Fault, Layout
from rl_compress.documents.passage import Kind, Passage, Piece, trimmed
from rl_compress.documents.wrapping import OPENS_MARKUP
from rl_compress.english.language import is_code
from rl_compress.text.sentence import Span

_CODE = frozenset("code kbd samp tt var math".split())
WHOLE_ELEMENTS = _CODE | set("a abbr b cite del dfn em i ins mark q s strong sub sup time u".split())
_TRANSPARENT = frozenset("span font small big bdi bdo data label wbr img".split())
_NOT_PROSE = frozenset("pre script style textarea title h1 h2 h3 h4 h5 h6 th svg select button nav xmp".split())
_GOES_ON = re.compile(r"\s*[a-z]")
_LINE_BREAK = re.compile(r"\s*[\r\n]\s*")
_BROKEN_REFERENCE = re.compile(r"&#(?!(?:\d+|[xX][\da-fA-F]+)[^\da-fA-F])")
_MARKUP = re.compile(r"<[A-Za-z/!?][^<>]*>?|&#?\w+;?")


class _Event(NamedTuple):
    kind: str  # open, close, text, entity or other
    name: str
    start: int
    is_anchor: bool = False  # something may link to it


class _Scanner(HTMLParser):
    def __init__(self, source: str, offset: int) -> None:
        super().__init__(convert_charrefs=False)
        self._line_starts = [offset, *(offset + ending.end() for ending in re.finditer("\n", source))]
        self.events: list[_Event] = []
        self.feed(_BROKEN_REFERENCE.sub("  ", source))  # at which the parser would stop
        self._note("end")  # before anything that is never closed

    def _note(self, kind: str, name: str = "", is_anchor: bool = False) -> None:
        line, column = self.getpos()
        self.events.append(_Event(kind, name, self._line_starts[line - 1] + column, is_anchor))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._note("open", tag, any(name in ("id", "name") for name, _ in attrs))

    def handle_startendtag(self, tag: str, attrs: Any) -> None:
        self._note("other", tag)

    def handle_endtag(self, tag: str) -> None:
        self._note("close", tag)

    def handle_data(self, data: str) -> None:
        self._note("text")

    def handle_entityref(self, name: str) -> None:
        self._note("entity")

    def handle_comment(self, data: str) -> None:
        self._note("other", "!")

    handle_charref = handle_entityref
    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def read_html(source: str) -> Layout:
    layout = Layout(source)
    add_html(layout, 0, len(source), layout.faults)
    return layout


def add_html(layout: Layout, start: int, end: int, faults: list[Fault]) -> None:
    line, lines = list[Piece](), list[list[Piece]]()
    for piece in _pieces(layout.source, _Scanner(layout.source[start:end], start).events, faults):
        if isinstance(piece, Piece):
            line.append(piece)
            continue
        lines, line = lines + [line] * bool(line := trimmed(line)), []
        if piece == "block":
            passage, lines = Passage(lines), []
            if len(passage.text.split()) >= FEWEST_WORDS and not is_code(passage.text):
                layout.add(passage, _markup)


def _pieces(source: str, events: list[_Event], faults: list[Fault]) -> Iterator[Piece | str]:
    """With "line" at each line break, and "block" wherever a sentence cannot go on."""
    closers, skipped_to = _closers(events), 0
    for number, (event, following) in enumerate(pairwise(events)):
        if number < skipped_to:
            continue
        written = source[event.start : following.start]
        if event.kind == "text":
            yield from _text(source, event.start, following.start)
        elif event.kind == "entity":
            yield Piece(event.start, written, html.unescape(written), Kind.WHOLE)
        elif number in closers:
            skipped_to = closers[number] + 1
            yield "block" if event.name in _NOT_PROSE else _element(source, events[number : skipped_to + 1])
        elif event.kind == "open" and event.name in WHOLE_ELEMENTS | _NOT_PROSE - {"th"}:
            faults.append(Fault((event.start, following.start), f"<{event.name}> is never closed"))
            if event.name in _NOT_PROSE:
                break
            yield Piece(event.start, written, "", Kind.MARK)
        elif event.name == "br" and _GOES_ON.match(source, following.start):
            yield from (Piece(event.start, written, "", Kind.MARK), "line")
        else:
            yield Piece(event.start, written, "", Kind.MARK) if event.name in _TRANSPARENT | WHOLE_ELEMENTS else "block"
    yield "block"
    if source.startswith("<", rest := events[-1].start):
        faults.append(Fault((rest, len(source)), "a tag or comment is never closed, so it is left as it is"))


def _closers(events: list[_Event]) -> dict[int, int]:
    """For each element that is not cut into, the numbers of the events that open and close it."""
    closers, waiting = {}, dict[str, list[int]]()
    for number, event in enumerate(events):
        if event.kind == "open" and event.name in WHOLE_ELEMENTS | _NOT_PROSE:
            waiting.setdefault(event.name, []).append(number)
        elif event.kind == "close" and waiting.get(event.name):
            closers[waiting[event.name].pop()] = number
    return closers


def _text(source: str, start: int, end: int) -> Iterator[Piece | str]:
    for line_break in _LINE_BREAK.finditer(source, start, end):
        yield from inline_pieces(source, start, line_break.start())
        yield "line"
        start = line_break.end()
    yield from inline_pieces(source, start, end)


def _element(source: str, events: list[_Event]) -> Piece:
    """`events` go one past its closing tag."""
    texts = (source[own.start : after.start] for own, after in pairwise(events) if own.kind in ("text", "entity"))
    shown = re.sub(r"\s+", " ", html.unescape("".join(texts)))
    if events[0].name in _CODE:
        shown = f"`{shown.strip() if shown.strip() and len(shown) < 100 and '`' not in shown else STAND_IN}`"
    elif events[0].name in ("sup", "sub"):  # a footnote's number is no word
        shown = ""
    must_stay = any(each.is_anchor or (each.name and each.name not in WHOLE_ELEMENTS) for each in events[:-1])
    kind = Kind.MARK if not shown else Kind.KEPT if must_stay or loose_markup(shown) else Kind.WHOLE
    return Piece(events[0].start, source[events[0].start : events[-1].start], shown, kind)


def _markup(text: str) -> list[Span]:
    slots = (span for span in loose_markup(text) if not OPENS_MARKUP.match(text, span[0]))
    return sorted({*slots, *(match.span() for match in _MARKUP.finditer(text))})
