"""F1 between a compression and a reference. Rewards and evaluation share it."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from rl_compress.text.sentence import Mask


class Overlap(NamedTuple):
    shared: int
    predicted: int
    expected: int

    @property
    def f1(self) -> float:
        """Two empty compressions agree."""
        size = self.predicted + self.expected
        return 2 * self.shared / size if size else 1.0


def position_overlap(predicted: Mask, expected: Mask) -> Overlap:
    return Overlap(sum(a and b for a, b in zip(predicted, expected, strict=True)), sum(predicted), sum(expected))


def count_overlap(predicted: Iterable[Hashable], expected: Iterable[Hashable]) -> Overlap:
    ours, theirs = Counter(predicted), Counter(expected)
    return Overlap((ours & theirs).total(), ours.total(), theirs.total())
