"""Simple rules as systems. Each takes sentences and a request, and returns a mask for each."""

from collections.abc import Sequence

from rl_compress.decoding.request import Request
from rl_compress.text.sentence import Mask, Sentence


def keep_all(sentences: Sequence[Sentence], request: Request) -> list[Mask]:
    return [[True] * len(sentence) for sentence in sentences]


def first_words(sentences: Sequence[Sentence], request: Request) -> list[Mask]:
    """The longest opening within the ratio and the limits."""
    masks: list[Mask] = []
    for sentence in sentences:
        size = len(sentence)
        low, high = min(1, size), max(min(1, size), round((request.ratio or 1) * size))
        while low < high:
            middle = (low + high + 1) // 2
            fits = request.fits(sentence, [index < middle for index in range(size)])
            low, high = (middle, high) if fits else (low, middle - 1)
        masks.append([index < low for index in range(size)])
    return masks
