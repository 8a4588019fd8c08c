"""Text of no declared format: a record that may hold a prompt or a log, or a file of hard-wrapped prose."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rl_compress.documents.inline import ESCAPE, NAME, TAG, inline_pieces, loose_markup
from rl_compress.documents.layout import FEWEST_WORDS, Fault, Layout, source_lines
from rl_compress.documents.passage import Line, Passage, Piece, trimmed
from rl_compress.documents.wrapping import keep_lines, wrap_like
from rl_compress.english.language import is_code
from rl_compress.english.lines import goes_on, is_cut_short, is_machine_output, reads_as_a_sentence

_BULLET = r"(?:[-*+•◦‣–—]|\d{1,3}[.)]|\(?[a-z]\)|\(\d{1,2}\))[ \t]+(?:\[[ xX]\][ \t]+)?"
_ROLES = "user", "assistant", "system", "human"
_SPEAKER = rf"(?:\[[\d:.]{{4,12}}\] )?(?:\*\*)?(?:{NAME}|{'|'.join(_ROLES)})"
_OPENING = re.compile(
    rf"(?P<margin>[ \t>]*)(?P<marker>{_BULLET})?(?P<speaker>{_SPEAKER}(?: \([^()\n]{{1,30}}\))?(?:\*\*)?:(?:\*\*)? +)?"
)
_FENCE = re.compile(rf"[ \t>]*(?:{_BULLET})?(`{{3,}}(?=[^`]*$)|~{{3,}})")
# Each with what closes it.
_VERBATIM = re.compile(
    r"(?:<[^<>]*>|[ \t])*<(pre|code|script|style|textarea)\b(?!> tags?\b)|[ \t]*(?:<!--|<!\[CDATA\[|\$\$)|[ \t]+\"{3}",
    re.IGNORECASE,
)
_CLOSERS = {"<!--": "-->", "<![cdata[": "]]>", "$$": "$$", '"""': '"""'}
_JSON = json.JSONDecoder()
_JSON_OPENING = re.compile(r"[ \t]*[{\[]")
# Headings, tables, directives, link targets and comments.
_NOT_A_SENTENCE = re.compile(r"#{1,6} |\||:::|!!! |\.\. |\[[^\]\n]+\]: |// |/\*|-- |```")
_UNDERLINE = re.compile(r"(?:\r\n|\r|\n)[ \t]*([-=~^])\1{2,}[ \t]*(?![^\r\n])")
_ENDS_OF_A_PASSAGE = re.compile(rf"{TAG}\s*$")
_ESCAPE = re.compile(ESCAPE)
_PLAIN_SENTENCE = re.compile(r"[\"“]?[A-Z][a-z]*,? [\w ,.;'\"’“”()?!&/-]*[.?!\"”]")
_CODE_INDENT = 4


class _Prose(NamedTuple):
    pieces: Line
    margin: str
    has_marker: bool  # a bullet or a speaker, so it starts a passage

    @property
    def written(self) -> str:
        return "".join(piece.written for piece in self.pieces)

    @property
    def shown(self) -> str:
        return "".join(piece.shown for piece in self.pieces).strip()


def read_record(source: str) -> Layout:
    """No word leaves its line."""
    layout = Layout(source)
    if _is_a_plain_sentence(source):  # as most records are; the rest of this file would find the same
        layout.add(Passage([[Piece.text(0, source)]], may_go=True), loose_markup)
    else:
        add_loose_text(layout, 0, len(source))
    return layout


def _is_a_plain_sentence(source: str) -> bool:
    return bool(_PLAIN_SENTENCE.fullmatch(source)) and not is_code(source) and not is_machine_output(source, True)


def read_prose(source: str) -> Layout:
    """Paragraphs are wrapped again, to the width that they had."""
    layout = Layout(source)
    add_loose_text(layout, 0, len(source), is_wrapped=True)
    return layout


def add_loose_text(layout: Layout, start: int, end: int, is_wrapped: bool = False) -> None:
    is_all = end - start == len(layout.source)
    is_one_line = is_all and len(layout.source.strip().splitlines()) == 1
    for run in _runs(layout, start, end, is_one_line):
        for lines in _passages(run, is_wrapped):
            may_go = is_all and not lines[0].has_marker and not lines[0].margin
            passage = Passage([line.pieces for line in lines], may_go)
            is_prose = lines[0].has_marker or is_wrapped or reads_as_a_sentence(passage.text)
            if is_one_line or (is_prose and len(passage.text.split()) >= FEWEST_WORDS):
                layout.add(passage, loose_markup, wrap_like([e.written for e in lines]) if is_wrapped else keep_lines)


def _runs(layout: Layout, start: int, end: int, is_one_line: bool) -> Iterator[list[_Prose]]:
    """Lines of prose that follow each other."""
    run: list[_Prose] = []
    skipped_to, is_in_list = start, False
    for first, last in source_lines(layout.source, start, end):
        if first >= skipped_to and not is_one_line:
            skipped_to = _end_of_verbatim(layout, first, last, end)
        runs_on = bool(run) and is_cut_short(run[-1].shown)
        line = _prose(layout.source, first, last, is_one_line, runs_on) if first >= skipped_to else None
        if underline := _UNDERLINE.match(layout.source, last) if first >= skipped_to and first < last else None:
            is_title = underline[1] != "~" or (last - first <= len(underline[0].strip()) and line)
            line, skipped_to = (None, underline.end()) if is_title else (line, skipped_to)
        if line and not run and not line.has_marker and not is_in_list and _is_indented_code(line):
            line = None
        if run and (not line or line.has_marker or line.margin.count(">") != run[-1].margin.count(">")):
            yield run
            run = []
        if line:
            run.append(line)
            is_in_list = line.has_marker or (is_in_list and bool(line.margin))
    yield run


def _is_indented_code(line: _Prose) -> bool:
    """Prompts in Python strings are indented too, but they read as sentences."""
    is_sentence = line.shown[:1].isupper() and not re.search(r"[=(){}\[\]]", line.shown)
    return len(line.margin.expandtabs(_CODE_INDENT)) >= _CODE_INDENT and not is_sentence


def _end_of_verbatim(layout: Layout, first: int, last: int, end: int) -> int:
    """Where the code, comment or JSON that opens on this line ends. It is `first` if none does."""
    source = layout.source
    if fence := _FENCE.match(source, first, last):
        opener, closer = fence, rf"(?<=[\r\n])[ \t>]*{fence[1]}+[ \t]*(?![^\r\n])"
    elif tag := _VERBATIM.match(source, first, last):
        opener, closer = tag, re.escape(f"</{tag[1]}" if tag[1] else _CLOSERS[tag[0].strip().lower()])
    else:
        return _end_of_json(source, first, last, end)
    if closing := re.compile(closer, re.IGNORECASE).search(source, opener.end(), end):
        return closing.end()
    layout.faults.append(Fault((first, end), f"{opener[0].strip()} is never closed, so all after it is left as it is"))
    return end


def _end_of_json(source: str, first: int, last: int, end: int) -> int:
    """More and more of the text is tried, as an error costs time in proportion to all that was given."""
    if opening := _JSON_OPENING.match(source, first, last):
        start, size = opening.end() - 1, last - first + 200
        while True:
            try:
                value_end = start + _JSON.raw_decode(source[start : min(end, start + size)])[1]
                return first if source[value_end:last].strip(" \t,;") else max(value_end, last)
            except json.JSONDecodeError as error:
                if start + size >= end or (error.pos < size - 20 and not error.msg.startswith("Unterminated")):
                    break
                size *= 2
            except (ValueError, RecursionError):
                break
    return first


def _prose(source: str, first: int, last: int, is_one_line: bool, runs_on: bool) -> _Prose | None:
    """`runs_on` says that the line before stopped in the middle of a sentence."""
    opening = _OPENING.match(source, first, last)
    assert opening
    is_role = (opening["speaker"] or "").lower().startswith(_ROLES)
    # A record of one line may be a headline, whose "Report:" is no speaker; the rules know what to do with it.
    is_no_speaker = opening["speaker"] and (is_one_line or runs_on) and not is_role
    start, margin_end = opening.start("speaker") if is_no_speaker else opening.end(), opening.end("margin")
    line = _Prose(trimmed(list(inline_pieces(source, start, last))), opening["margin"], start > margin_end)
    if not line.shown or _NOT_A_SENTENCE.match(source, margin_end) or (is_code(line.shown) and not runs_on):
        return None
    if is_one_line and _end_of_json(source, first, last, last) > first:
        return None
    printed = _ESCAPE.sub("", source[start if is_role else margin_end : last])
    return None if is_machine_output(printed, is_one_line or runs_on) else line


def _passages(run: Sequence[_Prose], is_wrapped: bool) -> Iterator[Sequence[_Prose]]:
    shown, start = [line.shown for line in run], 0
    joined = goes_on(shown, is_wrapped)
    for number, line in enumerate(run, 1):
        if not joined[number - 1] or _ENDS_OF_A_PASSAGE.search(line.written[-200:]):
            yield run[start:number]
            start = number
