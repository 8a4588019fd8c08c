"""Turning a keep-mask back into text, from the source's own characters."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from rl_compress.text.sentence import STOPS, Mask, Sentence, Span, is_punctuation

_CLITICS = frozenset({"n't", "'s", "'re", "'ve", "'ll", "'d", "'m"})
_ATTACH_LEFT = STOPS | _CLITICS | {",", ";", ":", ")", "]", "}", "%"}
_SYMMETRIC = frozenset({'"', "'", "**", "*", "_"})  # the same mark opens and closes
_DASHES = frozenset({"—", "--"})
_ATTACH_RIGHT = frozenset("([{")
_KEPT_RUN = re.compile(b"\1+")


@dataclass(frozen=True)
class Rebuilt:
    text: str
    spans: list[Span]  # kept [start, end) ranges of the source


class Edit(NamedTuple):
    """`text` takes the place of these characters of the source."""

    start: int
    end: int
    text: str
    is_cut: bool  # if not, one character gains a capital or a stop


def rebuild(sentence: Sentence, mask: Mask) -> Rebuilt:
    """Only the spacing at the cuts and a sentence's first capital and closing stop differ from the source."""
    mask, added_stops = _with_one_stop_each(sentence, mask)
    if not (runs := _runs(mask)):
        return Rebuilt("", [])
    spans = [(sentence.spans[first][0], sentence.spans[last][1]) for first, last in runs]
    pieces, done = [], spans[0][0]
    for edit in _inner_edits(sentence, mask, runs, added_stops):
        pieces += [sentence.text[done : edit.start], edit.text]
        done = edit.end
    return Rebuilt("".join([*pieces, sentence.text[done : spans[-1][1]]]), spans)


def edits_of(sentence: Sentence, mask: Mask) -> list[Edit]:
    """What `rebuild` does to the source, in order."""
    mask, added_stops = _with_one_stop_each(sentence, mask)
    if not (runs := _runs(mask)):
        return [Edit(0, len(sentence.text), "", True)]
    opening = Edit(0, sentence.spans[runs[0][0]][0], "", True)
    closing = Edit(sentence.spans[runs[-1][1]][1], len(sentence.text), "", True)
    return [opening] * (not mask[0]) + _inner_edits(sentence, mask, runs, added_stops) + [closing] * (not mask[-1])


def _runs(mask: Mask) -> list[tuple[int, int]]:
    """The first and last of each run of kept tokens."""
    return [(run.start(), run.end() - 1) for run in _KEPT_RUN.finditer(bytes(map(bool, mask)))]


def _inner_edits(sentence: Sentence, mask: Mask, runs: list[tuple[int, int]], added_stops: set[int]) -> list[Edit]:
    spans, text = sentence.spans, sentence.text
    changed = {at: text[at].upper() for at in _new_capitals(sentence, mask)}
    changed |= {at: changed.get(at, text[at]) + "." for at in (spans[index][1] - 1 for index in added_stops)}
    cuts = (
        Edit(spans[before][1], spans[after][0], _space_at_cut(sentence, before, after), True)
        for (_, before), (after, _) in pairwise(runs)
    )
    return sorted([*cuts, *(Edit(at, at + 1, new, False) for at, new in changed.items())])


def _with_one_stop_each(sentence: Sentence, mask: Mask) -> tuple[list[bool], set[int]]:
    """An abbreviation's dot may also close its sentence. Returns the mask without a second dot after one, and the
    tokens that need a dot because the abbreviation that closed their sentence has gone."""
    mask = list(mask)
    added: set[int] = set()
    for tree in sentence.tree_ranges():
        kept = [index for index in tree if mask[index]]
        if len(kept) > 1 and sentence.words[kept[-1]] == "." and not mask[kept[-1] - 1]:
            mask[kept[-1]] = not sentence.words[kept[-2]].endswith(".")
        elif kept and not mask[tree[-1]] and _is_abbreviation(sentence.words[tree[-1]]):
            has_own_dot = sentence.words[kept[-1]].endswith(".")
            if not has_own_dot:
                added.add(kept[-1])
    return mask, added


def _is_abbreviation(word: str) -> bool:
    return word.endswith(".") and word[0].isalpha()


def _space_at_cut(sentence: Sentence, before: int, after: int) -> str:
    left, right = sentence.words[before], sentence.words[after]
    closes = right in _SYMMETRIC and sentence.is_glued(after) and not _touches_next_word(sentence, after)
    opens = left in _SYMMETRIC and not sentence.is_glued(before) and sentence.is_glued(before + 1)
    if right in _ATTACH_LEFT or left in _ATTACH_RIGHT or closes or opens or sentence.is_footnote(after):
        return ""
    if len(sentence.roots) > 1:  # a line or paragraph break between sentences survives
        for index in range(before, after):
            gap = sentence.text[sentence.spans[index][1] : sentence.spans[index + 1][0]]
            if "\n" in gap and (left in STOPS or gap.count("\n") > 1):
                return gap
    # A dash that touched its neighbours still does.
    is_tight = (left in _DASHES and sentence.is_glued(before)) or (right in _DASHES and sentence.is_glued(after))
    return "" if is_tight else " "


def _touches_next_word(sentence: Sentence, index: int) -> bool:
    return index + 1 < len(sentence) and sentence.is_glued(index + 1) and not is_punctuation(sentence.words[index + 1])


def _new_capitals(sentence: Sentence, mask: Mask) -> list[int]:
    """Offsets of letters that now open a sentence. Words such as "iPhone" and "example.com" are left."""
    offsets = []
    for tree in sentence.tree_ranges():
        first = next((index for index in tree if not is_punctuation(sentence.words[index])), None)
        kept = next((index for index in tree if mask[index] and not is_punctuation(sentence.words[index])), None)
        if first is None or kept is None or kept == first or sentence.tokens[first][0].islower():
            continue
        token = sentence.tokens[kept]
        is_plain_word = token.islower() and token.replace("-", "").replace("'", "").isalpha() and token[0].isalpha()
        if is_plain_word and len(token[0].upper()) == 1:
            offsets.append(sentence.spans[kept][0])
    return offsets
