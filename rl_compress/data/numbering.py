"""Numbering words, tags and dependency labels, without torch."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Self

import numpy as np

from rl_compress.text.sentence import Sentence

PAD, UNKNOWN = 0, 1
_RESERVED = ["<pad>", "<unknown>"]
_NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """Numbers share one entry: their value says little about grammar or about what to keep."""
    if word.isalpha():
        return word
    return "0" if _NUMBER.fullmatch(word) else _DIGITS.sub("0", word)


def padded(rows: Sequence[Sequence[float]], dtype: type = np.int64) -> np.ndarray:
    """[rows, longest row], with zeros after each row's end."""
    array: np.ndarray = np.zeros((len(rows), max(1, *map(len, rows))), dtype=dtype)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array


class Numbering:
    """Words are in order of falling frequency. Ids come as [sentences, tokens], with PAD after a sentence's end."""

    def __init__(self, words: Sequence[str], tags: Sequence[str], deps: Sequence[str]) -> None:
        self.words, self.tags, self.deps = list(words), list(tags), list(deps)
        self._word_ids, self._tag_ids, self._dep_ids = (
            {name: index for index, name in enumerate(names) if index >= len(_RESERVED)}
            for names in (words, tags, deps)
        )

    @classmethod
    def build(cls, sentences: Iterable[Sentence], max_words: int, min_count: int) -> Self:
        words: Counter[str] = Counter()
        tags: set[str] = set()
        deps: set[str] = set()
        for sentence in sentences:
            words.update(map(word_key, sentence.words))
            tags.update(sentence.tags)
            deps.update(sentence.deps)
        frequent = [word for word, count in words.most_common(max_words) if count >= min_count]
        return cls(_RESERVED + frequent, _RESERVED + sorted(tags), _RESERVED + sorted(deps))

    def extended_by(self, other: "Numbering") -> Self:
        """This vocabulary, with the words that only `other` has at its end."""
        added = [word for word in other._word_ids if word not in self._word_ids]
        return type(self)(self.words + added, self.tags, self.deps)

    def as_dict(self) -> dict[str, list[str]]:
        return {"words": self.words, "tags": self.tags, "deps": self.deps}

    def word_ids(self, sentences: Sequence[Sentence]) -> np.ndarray:
        return padded([[self._word_ids.get(key, UNKNOWN) for key in map(word_key, each.words)] for each in sentences])

    def tag_ids(self, sentences: Sequence[Sentence]) -> np.ndarray:
        return padded([[self._tag_ids.get(tag, UNKNOWN) for tag in each.tags] for each in sentences])

    def dep_ids(self, sentences: Sequence[Sentence]) -> np.ndarray:
        return padded([[self._dep_ids.get(dep, UNKNOWN) for dep in each.deps] for each in sentences])
