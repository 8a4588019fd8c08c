"""What a chain policy says about one sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rl_compress.text.sentence import Mask


@dataclass(frozen=True)
class Steps:
    """Both arrays are [words + 2, words + 2], for the step from one place to another, as `ChainSearch` has them."""

    words: Sequence[int]  # the tokens that are decided; punctuation follows from them
    scores: np.ndarray
    risks: np.ndarray | None = None  # minus the log-chance that a step's gap does no harm
    risk_curve: tuple[float, float] = (1.0, 1.0)  # a factor and a power, which calibrate the sum of the risks

    def places(self, mask: Mask) -> tuple[int, ...]:
        return tuple(place for place, token in enumerate(self.words, 1) if mask[token])

    def risk(self, places: Sequence[int]) -> float:
        """Before calibration. It is 0 where every word stays, and for a sentence that is left out whole."""
        assert self.risks is not None
        return float(self.risks[[0, *places], [*places, -1]].sum()) if places else 0.0

    def confidence(self, places: Sequence[int]) -> float:
        """The chance that a reader accepts the compression."""
        factor, power = self.risk_curve
        return math.exp(-factor * self.risk(places) ** power)
