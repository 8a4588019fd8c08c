"""Finding the phrases that a user wants kept."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate

from rl_compress.text.sentence import Sentence, normalize


@lru_cache(maxsize=8)
def _by_length(phrases: tuple[str, ...]) -> dict[int, set[str]]:
    """Sets, so that a glossary of thousands of terms costs no more than a few."""
    grouped: dict[int, set[str]] = {}
    for phrase in phrases:
        if letters := "".join(normalize(phrase).lower().split()):
            grouped.setdefault(len(letters), set()).add(letters)
    return grouped


def phrase_tokens(sentence: Sentence, phrases: Sequence[str]) -> set[int]:
    """The tokens of every occurrence, whatever its letter case and spacing.

    A phrase matches whole words, or whole parts of one: "Boston" is found in "Boston-based", but "art" not in "party".
    """
    if not phrases:
        return set()
    pieces = [(index, piece) for index, word in enumerate(sentence.words) for piece in word.split()]
    letters = "".join(piece for _, piece in pieces)
    owners = [index for index, piece in pieces for _ in piece]
    edges = {0, *accumulate(len(piece) for _, piece in pieces)} | {
        edge for mark in re.finditer(r"[\W_]", letters) for edge in mark.span()
    }
    found: set[int] = set()
    for length, wanted in _by_length(tuple(phrases)).items():
        for start in edges:
            if start + length in edges and letters[start : start + length] in wanted:
                found.update(owners[start : start + length])
    return found
