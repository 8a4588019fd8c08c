"""Everything that a network may read of some sentences, as arrays. torch and ONNX Runtime are fed from here alike."""

import zlib
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from rl_compress.data.numbering import Numbering, padded
from rl_compress.english.articles import article_for
from rl_compress.text.punctuation import word_flags
from rl_compress.text.sentence import NO_HEAD, Sentence

SHAPES, ENDINGS, DEPTHS, SUBTREE_SIZES = 5, 2048, 12, 8  # how many values each takes
_ARTICLE_SIGNS = {"a": 1, "an": -1}


@lru_cache(maxsize=1 << 16)
def _shape(token: str) -> int:
    if any(map(str.isdigit, token)):
        return 1
    if token[:1].isupper():
        return 2 if token[1:2].isupper() else 3
    return 4 if token[:1].isalpha() else 0


@lru_cache(maxsize=1 << 16)
def _ending(word: str) -> int:
    return zlib.crc32(word[-3:].encode(errors="replace")) % ENDINGS


def _subtree_size_classes(sentence: Sentence) -> list[int]:
    sizes = [1] * len(sentence)
    for index in sorted(range(len(sentence)), key=sentence.depths.__getitem__, reverse=True):
        if sentence.depths[index]:
            sizes[sentence.heads[index]] += sizes[index]
    return [min(size.bit_length(), SUBTREE_SIZES - 1) for size in sizes]


class Batch:
    """Each array is made when it is first read. An exported model names its inputs after them."""

    def __init__(self, sentences: Sequence[Sentence], numbering: Numbering | None = None) -> None:
        self.sentences = sentences
        if numbering:
            self._numbering = numbering

    @cached_property
    def lengths(self) -> np.ndarray:
        """[sentences]"""
        return np.array([len(sentence) for sentence in self.sentences], np.int64)

    # [sentences, tokens]

    @cached_property
    def words(self) -> np.ndarray:
        return self._numbering.word_ids(self.sentences)

    @cached_property
    def tags(self) -> np.ndarray:
        return self._numbering.tag_ids(self.sentences)

    @cached_property
    def deps(self) -> np.ndarray:
        return self._numbering.dep_ids(self.sentences)

    @cached_property
    def shapes(self) -> np.ndarray:
        return padded([list(map(_shape, sentence.tokens)) for sentence in self.sentences])

    @cached_property
    def endings(self) -> np.ndarray:
        return padded([list(map(_ending, sentence.words)) for sentence in self.sentences])

    @cached_property
    def depths(self) -> np.ndarray:
        return padded([sentence.depths for sentence in self.sentences]).clip(max=DEPTHS - 1)

    @cached_property
    def subtrees(self) -> np.ndarray:
        return padded(list(map(_subtree_size_classes, self.sentences)))

    @cached_property
    def heads(self) -> np.ndarray:
        """A root is its own head."""
        heads = padded([sentence.heads for sentence in self.sentences])
        return np.where(heads == NO_HEAD, np.arange(heads.shape[1]), heads)

    # [sentences, places]. A chain's places are a start, the words and an end. Punctuation has no place: it follows.

    @cached_property
    def decided(self) -> list[list[int]]:
        """The tokens that have a place."""
        return [[index for index, word in enumerate(word_flags(each)) if word] or [0] for each in self.sentences]

    @cached_property
    def places(self) -> np.ndarray:
        """Each one's token."""
        return padded([[0, *words, 0] for words in self.decided])

    @cached_property
    def ends(self) -> np.ndarray:
        """[sentences]: the last place."""
        return np.array([len(words) + 1 for words in self.decided], np.int64)

    @cached_property
    def place_heads(self) -> np.ndarray:
        """The nearest word above each. A root is its own head, and so is any place that is not a word."""
        heads = np.tile(np.arange(self.places.shape[1], dtype=np.int64), (len(self.sentences), 1))
        for row, sentence, words in zip(heads, self.sentences, self.decided, strict=True):
            place = {token: number for number, token in enumerate(words, 1)}
            for token in words:
                head = sentence.heads[token]
                while head != NO_HEAD and head not in place:
                    head = sentence.heads[head]
                row[place[token]] = place.get(head, place[token])
        return heads

    @cached_property
    def articles(self) -> np.ndarray:
        """1 for "a", and -1 for "an"."""
        rows = zip(self.sentences, self.decided, strict=True)
        return padded([[0, *[_ARTICLE_SIGNS.get(each.words[i], 0) for i in words], 0] for each, words in rows])

    @cached_property
    def wanted_articles(self) -> np.ndarray:
        """The same for the article that each word takes."""
        rows = zip(self.sentences, self.decided, strict=True)
        return padded([[0, *[_ARTICLE_SIGNS[article_for(each.tokens[i])] for i in words], 0] for each, words in rows])
