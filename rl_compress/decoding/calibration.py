"""From a ratio to a bias on every kept word, and a soft pull of each sentence towards that ratio.

The bias alone would hold the mean only on text like that which it was fitted on. The pull alone would break the
sentences that have nothing to spare. Both are stored with a model, so no result depends on the other records.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

RATIOS = np.linspace(0.2, 0.95, 16)
_TRIED_BIASES = np.sinh(np.linspace(-4.5, 4.5, 361)) / 6  # finest near zero, and up to 7.5 nats
# The pull, as a multiple of the bias that takes this policy from short outputs to long ones.
_PULL_SCALE, _SHORT, _LONG = 3.5, 0.4, 0.8
# The multiple of the pull that acts, by ratio. Near half, a bias gives much the same ratio on any text, and the pull,
# which breaks sentences, can be slight. Further out, kinds of text differ by up to 0.1.
_PULL_SHARES = (0.35, 0.45, 0.5, 0.55, 0.6, 0.7, 0.9), (2.5, 1.0, 0.7, 0.35, 0.7, 1.5, 4.5)
_SLACK = 1.5  # words by which a sentence may miss the ratio for free: about enough to finish a phrase


class ByLength(NamedTuple):
    """A sentence's best path for each number of words, from none to all."""

    scores: np.ndarray
    shares: np.ndarray  # of tokens, with punctuation


@dataclass(frozen=True)
class Calibration:
    biases: Sequence[float] = (0.0,) * len(RATIOS)
    pull: float = 3.0  # missing the ratio by d more words, in a sentence of n, costs about pull * d * d / n

    def bonuses(self, words: int, ratio: float) -> np.ndarray:
        """For keeping each number of a sentence's words, from none to all."""
        return _bonuses(words, ratio, np.interp(ratio, RATIOS, self.biases), self.pull)

    @classmethod
    def fit(cls, sentences: Sequence[ByLength]) -> "Calibration":
        spread = _bias_for(sentences, _LONG, 0.0) - _bias_for(sentences, _SHORT, 0.0)
        pull = _PULL_SCALE * max(spread, 0.1)
        return cls([_bias_for(sentences, ratio, pull) for ratio in RATIOS], pull)


def _bonuses(words: int, ratio: float, bias: float | np.ndarray, pull: float) -> np.ndarray:
    counts = np.arange(words + 1)
    misses = (np.abs(counts - ratio * words) - _SLACK).clip(min=0)
    return bias * counts - pull * np.interp(ratio, *_PULL_SHARES) * misses**2 / words


def _bias_for(sentences: Sequence[ByLength], ratio: float, pull: float) -> float:
    shares = [
        shares[(scores + _bonuses(len(scores) - 1, ratio, _TRIED_BIASES[:, None], pull)).argmax(1)]
        for scores, shares in sentences
    ]
    misses = np.abs(np.mean(shares, 0) - ratio) + 1e-6 * np.abs(_TRIED_BIASES)  # of equals, the mildest
    return float(_TRIED_BIASES[misses.argmin()])
