"""Markdown: CommonMark with tables, strikethrough and front matter."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import groupby, pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from rl_compress.documents.html import WHOLE_ELEMENTS, add_html
from rl_compress.documents.inline import STAND_IN, inline_pieces, loose_markup
from rl_compress.documents.layout import FEWEST_WORDS, Fault, Layout, source_lines
from rl_compress.documents.passage import Kind, Passage, Piece, trimmed
from rl_compress.documents.plain import add_loose_text
from rl_compress.documents.wrapping import wrap_like
from rl_compress.english.language import is_code
from rl_compress.english.lines import is_cut_short, is_machine_output
from rl_compress.text.sentence import Span

Rule = Callable[[StateInline, bool], bool]

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*(?:[\r\n].*?)??[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.DOTALL)
# What extensions put at the start of a paragraph: a task's box, a footnote's name, an alert.
_LABEL = re.compile(r"\[(?:[ xX]\]|\^[^\]\s]+\]:|![A-Za-z]+\])\s+")
_DIRECTIVE = re.compile(r":::|!!! |\$\$|\{%.*%\}$|import .* from |\|")
_TAG_NAME = re.compile(r"\s*<(/?)([A-Za-z][\w-]*)")
_INLINE_CODE = re.compile(r"`[^`]*`")
_BREAKS = ("softbreak", "hardbreak")


@cache
def _parser() -> MarkdownIt:
    """Its inline tokens carry no offsets, so each rule is made to note where it stopped."""

    def noting_its_end(rule: Rule, state: StateInline, silent: bool) -> bool:
        count = len(state.tokens)
        if (matched := rule(state, silent)) and len(state.tokens) > count:
            state.tokens[-1].meta["end"] = state.pos
        return matched

    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["inline", "text_join"], True)
    rules = parser.inline.ruler
    for name, rule in zip(rules.get_active_rules(), rules.getRules(""), strict=True):
        if name not in ("text", "emphasis", "strikethrough"):
            rules.at(name, partial(noting_its_end, rule))
    return parser


def read_markdown(source: str) -> Layout:
    layout, references = Layout(source), dict[str, Any]()
    start = front_matter.end() if (front_matter := _FRONT_MATTER.match(source)) else 0
    lines = list(source_lines(source, start))
    tokens = _parser().parse(source[start:], references)
    markup, cursor = partial(_markup, references), 0
    for number, token in enumerate(tokens):
        own = lines[token.map[0] : token.map[1]] if token.map else []
        if token.type == "html_block" and token.level == 0:
            _add_html(layout, own[0][0], own[-1][1])
        elif token.type == "fence" and len(own) < len(list(source_lines(token.content))) + 2:
            layout.faults.append(Fault((own[0][0], own[-1][1]), f"{token.markup} is never closed"))
        elif token.type == "inline" and tokens[number - 1].type in ("paragraph_open", "td_open"):
            spans = _located(source, token.content, own, cursor)
            cursor = spans[-1][1] if spans else cursor
            for run in _runs(source, spans, references):
                is_whole = (run[0][0].start, run[-1][-1].end) == (spans[0][0], spans[-1][1])
                follows_a_list = number > 1 and tokens[number - 2].type.endswith("list_close")  # it keeps two apart
                passage = Passage(run, may_go=token.level == 1 and is_whole and not follows_a_list)
                if len(passage.text.split()) >= FEWEST_WORDS:
                    layout.add(passage, markup, wrap_like([source[line[0].start : line[-1].end] for line in run]))
    return layout


def _add_html(layout: Layout, start: int, end: int) -> None:
    """Prompts put Markdown between tags of their own. An element may close in a later block, so that is no fault."""
    if (tag := _TAG_NAME.match(layout.source, start)) and tag[2].lower() not in {*block_names, *WHOLE_ELEMENTS, "img"}:
        add_loose_text(layout, start, end)
    else:
        add_html(layout, start, end, [])


def _located(source: str, content: str, lines: Sequence[Span], cursor: int) -> list[Span]:
    """Each line of a paragraph or cell, without its markers. There are none for a cell with an escaped bar."""
    spans = []
    for text, (start, end) in zip(map(str.strip, content.split("\n")), lines, strict=False):
        # A paragraph runs to the end of its line, and a row's cells are found in turn.
        is_last = source[start:end].rstrip().endswith(text) and cursor <= start
        found = source.rfind(text, start, end) if is_last else source.find(text, max(start, cursor), end)
        if found < 0 or not text:
            return []
        spans.append((found, found + len(text)))
    return spans


def _runs(source: str, spans: Sequence[Span], references: dict[str, Any]) -> Iterator[list[list[Piece]]]:
    """A paragraph's lines, up to each hard break, and without those that are not prose."""
    if not spans:
        return
    label = _LABEL.match(source, spans[0][0], spans[-1][1])
    start, end = label.end() if label else spans[0][0], spans[-1][1]
    # The markers of quotes are blanked, so that offsets stay as they are in the source.
    flat = list(source[start:end])
    for (_, upper_end), (lower_start, _) in pairwise(spans):
        if upper_end > start:
            spaces = len(gap := source[upper_end:lower_start]) - len(gap.lstrip(" "))
            flat[upper_end - start : lower_start - start] = (" " * spaces + "\n").ljust(len(gap))
    lines, line, run_number, runs_on = [], [], 0, False
    for piece in [*_pieces(source, start, "".join(flat), references), "hardbreak"]:
        if isinstance(piece, Piece):
            line.append(piece)
            continue
        line = trimmed(line)
        shown = _INLINE_CODE.sub(STAND_IN, "".join(each.shown for each in line)).strip()
        is_prose = bool(shown) and (runs_on or _is_prose("".join(each.written for each in line), shown))
        runs_on = is_prose and piece == "softbreak" and is_cut_short(shown.rjust(sum(len(e.written) for e in line)))
        lines.append((run_number if is_prose else None, line))
        line, run_number = [], run_number + (piece == "hardbreak")
    for number, run in groupby(lines, key=lambda each: each[0]):
        if number is not None:
            yield [line for _, line in run]


def _is_prose(written: str, shown: str) -> bool:
    return not (_DIRECTIVE.match(written) or is_machine_output(shown, True) or is_code(shown))


def _spanned(text: str, references: dict[str, Any]) -> Iterator[tuple[Token, Span]]:
    start = 0
    for token in _parser().inline.parse(text, _parser(), references, []):
        if token.type == "text":
            end = start + len(token.content)
        else:
            end = start + 1 if token.type == "link_open" else token.meta.get("end", start + len(token.markup))
        yield token, (start, end)
        start = end


def _pieces(source: str, offset: int, flat: str, references: dict[str, Any]) -> Iterator[Piece | str]:
    """With the type of each line break between them. A link or an emphasis is one piece, with all that it holds."""
    depth, opened, shown, is_kept, open_tags = 0, 0, "", False, list[str]()
    for token, (start, end) in _spanned(flat, references):
        start, end = start + offset, end + offset
        name, nesting = _as_element(token, flat, end - offset, open_tags)
        if not depth and name == "br":
            yield "hardbreak"
            continue
        if not depth and token.type in _BREAKS:
            yield token.type
            continue
        if not depth and token.type == "text":
            yield from inline_pieces(source, start, end)
            continue
        if not depth:
            opened, shown, is_kept = start, "", False
        depth, shown = depth + nesting, shown + _shown(token)
        is_kept |= token.type in ("image", "html_inline") or (
            token.type == "text" and bool(loose_markup(token.content))
        )
        if not depth:
            kind = Kind.MARK if not shown.strip() else Kind.KEPT if is_kept else Kind.WHOLE
            yield Piece(opened, source[opened:end], shown * (kind is not Kind.MARK or shown.isspace()), kind)


def _as_element(token: Token, flat: str, end: int, open_tags: list[str]) -> tuple[str, int]:
    """Its tag's name, if it has one, and 1 or -1 where it opens or closes something that is not cut into."""
    if token.type != "html_inline" or not (tag := _TAG_NAME.match(token.content)):
        return "", token.nesting
    name = tag[2].lower()
    if tag[1] and open_tags[-1:] == [name]:
        return open_tags.pop(), -1
    if not tag[1] and name in WHOLE_ELEMENTS and flat.find(f"</{tag[2]}>", end) >= 0:
        open_tags.append(name)
        return name, 1
    return name, 0


def _shown(token: Token) -> str:
    if token.type == "code_inline":
        is_simple = len(token.content) < 100 and "`" not in token.content and token.content.strip()
        return f"`{token.content.strip() if is_simple else STAND_IN}`"
    return " " if token.type in _BREAKS else token.content * token.type.startswith("text")


def _markup(references: dict[str, Any], text: str) -> list[Span]:
    """All in a paragraph that is not plain text."""
    flat = re.sub(r"(?<=[\r\n])[ \t>]+", lambda margin: " " * len(margin[0]), text).replace("\r\n", "\n ")
    blocks = [token.type for token in _parser().parse(re.sub(r"\n +", "\n", flat), {})]
    found = [span for token, span in _spanned(flat, references) if token.type not in ("text", "softbreak")]
    is_paragraph = not text or (blocks == ["paragraph_open", "inline", "paragraph_close"] and not _LABEL.match(text))
    return sorted({*found, *loose_markup(flat), *[(0, 1)] * (not is_paragraph)})
