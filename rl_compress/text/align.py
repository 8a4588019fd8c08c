"""Finding which source tokens a compression's text kept."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rl_compress.text.sentence import CLOSERS, STOPS, Mask, Sentence, normalize

# Both sides are cut into pieces finer than any tokeniser's, so "1-1" meets "1 1" and "don't" meets "do n't".
_PIECE = re.compile(r"can(?=not\b)|[^\W\d_]+?(?=n't\b)|n't\b|[^\W\d_]+|\d+|\.\.\.|\S")
_CLOSING_MARKS = STOPS | {":", ";"}

# A matched word outweighs any tidiness; a matched mark is worth opening a gap for.
_WORD_GAIN, _MARK_GAIN, _GAP_COST = 1000, 3, 1


@dataclass(frozen=True)
class Aligned:
    """A compression given as text, set against its source."""

    text: str
    mask: Mask
    extra_words: int = 0  # words that were added or moved, which no mask can express
    field: str = ""  # of a reference: the field that it was read from, where that was named

    @property
    def is_deletion(self) -> bool:
        return self.extra_words == 0


def align(sentence: Sentence, compression: str) -> Aligned:
    """The mask that matches most words, ignoring case and tokenisation, and among those has the fewest gaps."""
    owners, source = [], []
    for index, word in enumerate(sentence.words):
        for piece in _PIECE.findall(word):
            owners.append(index)
            source.append(piece)
    wanted = _PIECE.findall(normalize(compression).lower())
    mask = [False] * len(sentence)

    stop = closing_stop(sentence)
    wanted_stop = _last_stop(wanted)
    if stop is not None and wanted_stop is not None:
        mask[stop] = True
        del wanted[wanted_stop]
        source = ["" if owner == stop else piece for owner, piece in zip(owners, source, strict=True)]

    matched = _best_matches(source, wanted)
    for position in matched:
        owner = owners[position]
        # The dot of "U.S." or the hyphen of "well-known" alone does not keep that word.
        mask[owner] |= _is_wordlike(source[position]) or not _is_wordlike(sentence.words[owner])
    extra = sum(map(_is_wordlike, wanted)) - sum(_is_wordlike(source[position]) for position in matched)
    return Aligned(compression, mask, extra)


def _is_wordlike(text: str) -> bool:
    return any(map(str.isalnum, text))


def closing_stop(sentence: Sentence) -> int | None:
    """The token that ends the record, looking past closing quotes and brackets."""
    return _last_stop(sentence.words)


def _last_stop(words: Sequence[str]) -> int | None:
    for index in reversed(range(len(words))):
        if words[index] in _CLOSING_MARKS:
            return index
        if words[index] not in CLOSERS:
            break
    return None


def _best_matches(source: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Positions in `source` of a best common subsequence. Only equal pairs are stored."""
    places: dict[str, list[int]] = defaultdict(list)
    for position, piece in enumerate(source):
        places[piece].append(position)

    # A match is a node, and node 0 the empty alignment. Tables are indexed by position + 1: `ending` is the best
    # score whose last match is exactly there, `within` the best whose last match is there or before.
    size = len(source) + 1
    ending, ending_node = np.full(size, -_WORD_GAIN), np.zeros(size, dtype=np.int64)
    ending[0] = -_GAP_COST
    node_positions, node_parents, nodes = [np.array([-1])], [np.array([0])], 1
    indices = np.arange(size)
    for piece in wanted:
        if piece not in places:
            continue
        positions = np.array(places[piece])
        within = np.maximum.accumulate(ending)
        is_record = np.r_[True, ending[1:] > within[:-1]]
        within_node = ending_node[np.maximum.accumulate(np.where(is_record, indices, 0))]
        adjacent, after_gap = ending[positions], within[positions] - _GAP_COST * (within_node[positions] > 0)
        scores = np.maximum(adjacent, after_gap) + (_WORD_GAIN if _is_wordlike(piece) else _MARK_GAIN)
        parents = np.where(adjacent >= after_gap, ending_node[positions], within_node[positions])
        better = scores > ending[positions + 1]
        positions = positions[better]
        ending[positions + 1] = scores[better]
        ending_node[positions + 1] = nodes + np.arange(len(positions))
        node_positions.append(positions)
        node_parents.append(parents[better])
        nodes += len(positions)

    position_of, parent_of = np.concatenate(node_positions), np.concatenate(node_parents)
    matched = []
    node = ending_node[ending.argmax()]
    while node:
        matched.append(int(position_of[node]))
        node = parent_of[node]
    return matched[::-1]
