"""Everything that a network may read of some sentences, as arrays. torch and ONNX Runtime are fed from here alike."""

import struct
import zlib
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import compress, count

import numpy as np

from rl_compress.data.numbering import Numbering, padded
from rl_compress.decoding.steps import Steps
from rl_compress.english.articles import article_for
from rl_compress.models.guessed_parse import guessed_parses
from rl_compress.text.punctuation import word_flags
from rl_compress.text.sentence import NO_HEAD, Sentence, as_word

SHAPES, ENDINGS, DEPTHS, SUBTREE_SIZES = 5, 2048, 12, 8  # how many values each takes
_ARTICLE_SIGNS = {"a": 1, "an": -1}


def _shape(token: str) -> int:
    if any(map(str.isdigit, token)):
        return 1
    if token[:1].isupper():
        return 2 if token[1:2].isupper() else 3
    return 4 if token[:1].isalpha() else 0


@lru_cache(maxsize=1 << 16)
def _spelling(token: str) -> bytes:
    """Its shape, ending and hash, the article that it is and the one that it takes. Bytes are quick to join."""
    word = as_word(token)
    ending, whole = (zlib.crc32(letters.encode(errors="replace")) for letters in (word[-3:], word))
    articles = _ARTICLE_SIGNS.get(word, 0), _ARTICLE_SIGNS[article_for(token)]
    return struct.pack("5q", _shape(token), ending % ENDINGS, whole, *articles)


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

    def steps(self, outputs: Mapping[str, np.ndarray], risk_curve: Sequence[float]) -> list[Steps]:
        """From a chain's outputs. `scores` and any `risks` are padded, [sentences, places, places]."""
        parses = guessed_parses(self.sentences, self._numbering, outputs) if "arcs" in outputs else iter(())
        steps, curve = [], (risk_curve[0], risk_curve[1])
        for row, words in enumerate(self.decided):
            cut = row, slice(len(words) + 2), slice(len(words) + 2)
            risks = outputs["risks"][cut] if "risks" in outputs else None
            steps.append(Steps(words, outputs["scores"][cut], risks, curve, next(parses, None)))
        return steps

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
    def _spellings(self) -> np.ndarray:
        """[5, sentences, tokens]"""
        size = max(1, self.lengths.max()) * len(_spelling("a"))
        rows = b"".join(b"".join(map(_spelling, each.tokens)).ljust(size, b"\0") for each in self.sentences)
        return np.frombuffer(rows, np.int64).reshape(len(self.sentences), -1, 5).transpose(2, 0, 1).copy()

    @property
    def shapes(self) -> np.ndarray:
        return self._spellings[0]

    @property
    def endings(self) -> np.ndarray:
        return self._spellings[1]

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
        return [list(compress(count(), word_flags(each))) or [0] for each in self.sentences]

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
    def word_hashes(self) -> np.ndarray:
        return self._at_words(self._spellings[2])

    @cached_property
    def articles(self) -> np.ndarray:
        """1 for "a", and -1 for "an"."""
        return self._at_words(self._spellings[3])

    @cached_property
    def wanted_articles(self) -> np.ndarray:
        """The same for the article that each word takes."""
        return self._at_words(self._spellings[4])

    def _at_words(self, by_token: np.ndarray) -> np.ndarray:
        numbers = np.arange(self.places.shape[1])
        return np.take_along_axis(by_token, self.places, 1) * ((numbers > 0) & (numbers < self.ends[:, None]))
