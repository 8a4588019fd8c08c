"""From words to the word pieces of a Hugging Face tokenizer, in windows that fit the encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from rl_compress.data.numbering import padded
from rl_compress.text.sentence import Sentence, normalize

_MAX_PIECES_PER_WORD = 16


@dataclass(frozen=True)
class Windows:
    pieces: list[list[int]]  # each window, with its special tokens
    words: list[list[tuple[int, int]]]  # for each word of each sentence: the window and place of its first piece

    def arrays(self) -> dict[str, np.ndarray]:
        """`pieces` and `attended` are [windows, pieces]. `first_pieces`, [sentences, tokens], counts through them."""
        pieces = padded(self.pieces)
        firsts = padded([[window * pieces.shape[1] + place for window, place in words] for words in self.words])
        return {"pieces": pieces, "attended": padded([[1] * len(each) for each in self.pieces]), "first_pieces": firsts}


class WordPieces:
    def __init__(self, tokenizer_json: str, unknown: int, window: int) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is text
        probe = self._tokenizer.encode("a")
        inner = [place for place, special in enumerate(probe.special_tokens_mask) if not special]
        self._opening, self._closing = probe.ids[: inner[0]], probe.ids[inner[-1] + 1 :]
        self._room = window - len(self._opening) - len(self._closing)
        self._unknown = unknown
        self._pieces_of = lru_cache(maxsize=1 << 16)(self._split)

    def _split(self, token: str) -> list[int]:
        # Byte-level tokenizers mark the start of a word by the space before it.
        pieces = self._tokenizer.encode(" " + normalize(token), add_special_tokens=False).ids
        return pieces[:_MAX_PIECES_PER_WORD] or [self._unknown]

    def windows(self, sentences: Sequence[Sentence]) -> Windows:
        """Windows overlap by half, and a word is read from the one in whose middle it lies."""
        result = Windows([], [])
        stride = max(1, self._room // 2)
        for sentence in sentences:
            pieces: list[int] = []
            firsts = []
            for token in sentence.tokens:
                firsts.append(len(pieces))
                pieces += self._pieces_of(token)
            starts = range(0, max(1, len(pieces) - self._room + stride), stride)
            numbers = [min(max(0, (first - stride // 2) // stride), len(starts) - 1) for first in firsts]
            places = zip(numbers, firsts, strict=True)
            result.words.append(
                [(len(result.pieces) + n, len(self._opening) + first - starts[n]) for n, first in places]
            )
            result.pieces.extend(self._opening + pieces[start : start + self._room] + self._closing for start in starts)
        return result
