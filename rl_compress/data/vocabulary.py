"""Numbering words, tags and dependency labels."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import torch
from torch import Tensor

from rl_compress.data.padding import pad
from rl_compress.text.sentence import Sentence

PAD, UNKNOWN = 0, 1
_RESERVED = ["<pad>", "<unknown>"]
_NUMBER = re.compile(r"[-+]?\d[\d.,:/-]*")
_DIGITS = re.compile(r"\d+")


@lru_cache(maxsize=1 << 16)
def word_key(word: str) -> str:
    """Numbers share one entry: their value says little about grammar or about what to keep."""
    return "0" if _NUMBER.fullmatch(word) else _DIGITS.sub("0", word)


@dataclass(frozen=True)
class TokenIds:
    words: Tensor  # each [sentences, tokens], PAD after a sentence's end
    tags: Tensor
    deps: Tensor

    @property
    def present(self) -> Tensor:
        return self.words != PAD


class Vocabulary:
    """Words are in order of falling frequency."""

    def __init__(self, words: Sequence[str], tags: Sequence[str], deps: Sequence[str]) -> None:
        self.words, self.tags, self.deps = list(words), list(tags), list(deps)
        self._word_ids, self._tag_ids, self._dep_ids = (
            {name: index for index, name in enumerate(names) if index >= len(_RESERVED)}
            for names in (words, tags, deps)
        )

    @classmethod
    def build(cls, sentences: Iterable[Sentence], max_words: int, min_count: int) -> "Vocabulary":
        words: Counter[str] = Counter()
        tags: set[str] = set()
        deps: set[str] = set()
        for sentence in sentences:
            words.update(map(word_key, sentence.words))
            tags.update(sentence.tags)
            deps.update(sentence.deps)
        frequent = [word for word, count in words.most_common(max_words) if count >= min_count]
        return cls(_RESERVED + frequent, _RESERVED + sorted(tags), _RESERVED + sorted(deps))

    def extended_by(self, other: "Vocabulary") -> "Vocabulary":
        """This vocabulary, with the words that only `other` has at its end."""
        added = [word for word in other._word_ids if word not in self._word_ids]
        return Vocabulary(self.words + added, self.tags, self.deps)

    def as_dict(self) -> dict[str, list[str]]:
        return {"words": self.words, "tags": self.tags, "deps": self.deps}

    def encode(self, sentences: Sequence[Sentence], device: torch.device) -> TokenIds:
        return TokenIds(
            pad([[self._word_ids.get(word_key(word), UNKNOWN) for word in s.words] for s in sentences], device),
            pad([[self._tag_ids.get(tag, UNKNOWN) for tag in s.tags] for s in sentences], device),
            pad([[self._dep_ids.get(dep, UNKNOWN) for dep in s.deps] for s in sentences], device),
        )
