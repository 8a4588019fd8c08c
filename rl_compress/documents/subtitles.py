"""SubRip and WebVTT. A sentence may run across cues, and each word stays in its own."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from rl_compress.documents.inline import NAME
from rl_compress.documents.layout import Block, Fault, Layout, source_lines
from rl_compress.documents.passage import Kind, Line, Passage, Piece, trimmed
from rl_compress.documents.wrapping import Lines, unbroken_words
from rl_compress.text.sentence import Span

MOST_LINES = 2

_TIME = r"(?:(\d+):)?(\d\d?):(\d\d)[.,](\d{1,3})"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s|$)")
_CUE_OPENING = re.compile(r"\s*(?:\S+\s+)?[\d:.,]+ *-->")
_NOT_A_CUE = re.compile(r"(?:WEBVTT|NOTE|STYLE|REGION)\b")
_TAG = r"</?[A-Za-z\d][^<>\r\n]{0,200}>|\{\\[^{}\r\n]{0,200}\}"
_SOUND = r"\[[^\[\]\r\n]{1,80}\]|\([A-Z][A-Z ,'-]{1,80}\)"
_INLINE = re.compile(rf"(?P<mark>{_TAG})|(?P<sound>{_SOUND})|&#?\w+;")
# A dash, a name or a sound opens a turn. It is kept, and so are the tags before it.
_SPEAKER = rf"{NAME}(?: #\d+)?(?: [(\[][^()\[\]]{{1,30}}[)\]])?:(?= |$)"
_OPENING_SOUND = r"(?<![^>\s-])\([^()]{1,80}\)(?= [A-Z]|\s*(?:<|$))"
_TURN = re.compile(rf"(?:{_TAG})*?(?:(?:(?:[-–—]|>>|&gt;&gt;|{_SOUND}|{_SPEAKER}|{_OPENING_SOUND}) *)+|<v[ .][^<>]*>)")
_LYRIC = re.compile("[♪♫]")
_ENDS_A_SENTENCE = re.compile(r"[.?!][\"'”’)\]]*$")
_LONGEST_PAUSE = 3.0  # seconds within one sentence
_MOST_LINES_OF_A_PASSAGE = 40  # automatic captions have no stops


class _Cue(NamedTuple):
    start: float
    end: float
    lines: Sequence[Span]
    ending: str  # of its lines


def visible(text: str) -> str:
    """What a viewer reads of a cue, with each line break as one character."""
    return "\n".join(line.strip() for line in html.unescape(re.sub(_TAG, "", text)).splitlines())


def read_subtitles(source: str, line_chars: int) -> Layout:
    layout, previous_end = Layout(source), 0.0
    open_lines: list[list[Line]] = []  # of each passage
    cue_starts: list[list[int]] = []  # of each passage, the numbers of the lines that begin a cue or the passage
    goes_on = False
    for cue in _cues(layout):
        goes_on &= cue.start - previous_end <= _LONGEST_PAUSE
        numbers, opens_turn, previous_end = list[tuple[int, int]](), list[bool](), cue.end
        for start, end in cue.lines:
            line, is_turn = _line(source, start, end)
            if is_turn or not goes_on:
                open_lines.append([])
                cue_starts.append([])
            if not numbers or not open_lines[-1]:
                cue_starts[-1].append(len(open_lines[-1]))
            numbers.append((len(open_lines) - 1, len(open_lines[-1])))
            opens_turn.append(is_turn)
            open_lines[-1].append(line)
            goes_on = any(piece.shown for piece in line)
        shown = "".join(piece.shown for piece in open_lines[-1][-1]).strip()
        goes_on &= not _ENDS_A_SENTENCE.search(shown) or shown.endswith("...")
        goes_on &= len(open_lines[-1]) < _MOST_LINES_OF_A_PASSAGE
        wrap = partial(_wrap, opens_turn, cue.ending, line_chars)
        layout.blocks.append(Block(numbers, _markup, wrap, cue.end - cue.start))
    for lines, starts in zip(open_lines, cue_starts, strict=True):
        groups = list(map(range, starts, [*starts[1:], len(lines)]))
        layout.passages.append(Passage(lines, never_empty=groups * (len(groups) > 1)))
    return layout


def _groups(source: str) -> Iterator[list[Span]]:
    """An empty line ends a cue. So does one of spaces, unless the cue has no text yet, as in automatic captions."""
    group: list[Span] = []
    for start, end in source_lines(source):
        if source[start:end].strip():
            group.append((start, end))
        elif group and (start == end or "-->" not in source[slice(*group[-1])] or _CUE_OPENING.match(source, end)):
            yield group
            group = []
    if group:
        yield group


def _cues(layout: Layout) -> Iterator[_Cue]:
    source = layout.source
    for lines in _groups(source):
        if _NOT_A_CUE.match(source, lines[0][0]):
            continue
        timings = [(n, _TIMING.match(source, *line)) for n, line in enumerate(lines) if "-->" in source[slice(*line)]]
        number, timing = timings[0] if timings else (0, None)
        if not timing or number > 1 or len(timings) > 1:
            cause = "no blank line comes before the next cue" if timing else "a cue has no timing that can be read"
            layout.faults.append(Fault((lines[number][0], lines[-1][1]), f"{cause}, so it is left as it is"))
        elif (start := _seconds(timing.groups()[:4])) >= (end := _seconds(timing.groups()[4:])):
            layout.faults.append(Fault((lines[number][0], lines[-1][1]), "a cue does not end after it starts"))
        elif text := lines[number + 1 :]:
            yield _Cue(start, end, text, "\r\n" if source.startswith("\r\n", lines[0][1]) else source[lines[0][1]])


def _seconds(parts: Sequence[str | None]) -> float:
    hours, minutes, seconds, fraction = parts
    return 3600 * int(hours or 0) + 60 * int(minutes or 0) + float(f"{seconds}.{fraction}")


def _line(source: str, start: int, end: int) -> tuple[Line, bool]:
    """With whether it opens a turn. A song is left as it is."""
    text = source[start:end].rstrip()
    turn = re.match(".*", text) if _LYRIC.search(text) else _TURN.match(text)
    pieces, done = [Piece(start, turn[0] if turn else "", "", Kind.MARK)], turn.end() if turn else 0
    for match in _INLINE.finditer(text, done):
        piece = Piece(start + match.start(), match[0], "", Kind.MARK)
        is_entity = not match.lastgroup
        pieces.append(Piece.text(start + done, text[done : match.start()]))
        pieces.append(replace(piece, shown=html.unescape(match[0]), kind=Kind.WHOLE) if is_entity else piece)
        done = match.end()
    return trimmed([*pieces, Piece.text(start + done, text[done:])]), bool(turn)


def _wrap(opens_turn: Sequence[bool], ending: str, line_chars: int, lines: Lines, _breaks: Sequence[str]) -> str:
    """Each speaker keeps a line. One speaker's words take one line if they fit, and else two of like length."""
    turns: list[list[Sequence[str]]] = []
    for is_turn, line in zip(opens_turn, lines, strict=True):
        turns += [[]] * (is_turn or not turns)
        turns[-1].append(line)
    wrapped = []
    for words in map(unbroken_words, turns):
        ways = [["".join(words[:cut]).rstrip(), "".join(words[cut:]).rstrip()] for cut in range(1, len(words))]
        whole = "".join(words).rstrip()
        is_one_line = len(visible(whole)) <= line_chars or len(turns) > 1 or not ways
        wrapped += [whole] if is_one_line else min(ways, key=partial(_awkwardness, line_chars))
    return ending.join(filter(None, wrapped))


def _awkwardness(line_chars: int, lines: Sequence[str]) -> tuple[int, int]:
    """A break reads best after punctuation, and worst after a short word such as an article."""
    upper, lower = map(visible, lines)
    at_break = -12 if upper.endswith((",", ".", "?", "!", ";", ":")) else 8 * (len(upper.rpartition(" ")[2]) <= 3)
    return max(len(upper), len(lower), line_chars), abs(len(upper) - len(lower)) + at_break


def _markup(text: str) -> list[Span]:
    turns = (_TURN.match(text[start:end]) and (start, start + 1) for start, end in source_lines(text))
    arrows = (match.span() for match in re.finditer("-->", text))
    return sorted({*filter(None, turns), *arrows, *(match.span() for match in _INLINE.finditer(text))})
