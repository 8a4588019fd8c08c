"""What a chain policy says about one sentence."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rl_compress.text.sentence import Mask, Sentence


@dataclass(frozen=True)
class Steps:
    """Both arrays are [words + 2, words + 2], for the step from one place to another, as `ChainSearch` has them."""

    words: Sequence[int]  # the tokens that are decided; punctuation follows from them
    scores: np.ndarray
    risks: np.ndarray | None = None  # minus the log-chance that a step's gap does no harm
    risk_curve: tuple[float, float] = (1.0, 1.0)  # a factor and a power, which calibrate the sum of the risks
    parsed: Sentence | None = None  # the sentence with the policy's own parse, if it makes one

    def keep_chances(self) -> np.ndarray:
        """Each word's marginal, from the sums over the paths that lead to it and from it."""
        scores = self.scores.astype(np.float64)
        scores[0, -1] = -np.inf  # some word stays
        before, after = np.zeros((2, len(scores)))
        for place in range(1, len(scores)):
            before[place] = np.logaddexp.reduce(before[:place] + scores[:place, place])
            after[-1 - place] = np.logaddexp.reduce(after[-place:] + scores[-1 - place, -place:])
        return np.exp(before + after - before[-1])[1:-1]

    def places(self, mask: Mask) -> tuple[int, ...]:
        return tuple(place for place, token in enumerate(self.words, 1) if mask[token])

    def risk(self, places: Sequence[int]) -> float:
        """Before calibration. It is 0 where every word stays, and for a sentence that is left out whole."""
        assert self.risks is not None
        return sum(map(self.risks.item, [0, *places], [*places, -1])) if places else 0.0

    def confidence(self, places: Sequence[int]) -> float:
        """The chance that a reader accepts the compression."""
        factor, power = self.risk_curve
        return math.exp(-factor * self.risk(places) ** power)


def with_own_parse(record: Sentence, steps: Sequence[Steps]) -> Sentence:
    """From the steps of each of its sentences, where the policy makes a parse and no parser has."""
    parts = [each.parsed for each in steps if each.parsed]
    return record.with_parses_of(parts) if parts and not record.is_parsed else record
