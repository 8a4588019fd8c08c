"""The recursion over a chain's places: for one sentence, or for many in the same array operations."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from rl_compress.data.batching import length_groups

_PLACES_AT_ONCE = 2048
_MOST_CELLS = 10_000  # a larger table gains nothing from company, and would fill memory with it


class Problem(NamedTuple):
    """For each total cost, find the best path that holds all of `kept` and none of `dropped`."""

    scores: np.ndarray  # [from place, to place]
    costs: tuple[int, ...]  # of each place
    max_cost: int
    kept: frozenset[int]
    dropped: frozenset[int] = frozenset()

    def earliest(self) -> list[int]:
        """For each place, the first that a step to it may come from. No step passes over a kept word."""
        if not self.kept:
            return [0] * len(self.costs)
        return [0, *accumulate((place * (place in self.kept) for place in range(len(self.costs) - 1)), max)]

    def table(self) -> np.ndarray:
        """[place, cost so far]: the best score that ends there."""
        scores, costs, max_cost, _, dropped = self
        best = np.full((len(scores), max_cost + 1), -np.inf)
        best[0, 0] = 0
        for place, first in enumerate(self.earliest()):
            if place and place not in dropped and (room := max_cost + 1 - costs[place]) > 0:
                best[place, costs[place] :] = (best[first:place, :room] + scores[first:place, place, None]).max(0)
        return best


def tables_together(problems: Sequence[Problem]) -> Iterator[tuple[int, np.ndarray]]:
    """The index and `table` of each small one. None may have a dropped word."""
    small = [index for index, each in enumerate(problems) if len(each.costs) * (each.max_cost + 1) <= _MOST_CELLS]
    for group in length_groups([len(problems[index].costs) for index in small], _PLACES_AT_ONCE):
        indices = [small[row] for row in group]
        yield from zip(indices, _tables([problems[index] for index in indices]), strict=True)


def _tables(problems: Sequence[Problem]) -> list[np.ndarray]:
    places, width = max(len(each.costs) for each in problems), max(each.max_cost for each in problems) + 1
    arriving = np.zeros((places, places, len(problems), 1))  # [to place, from place, problem, 1]
    costs = np.zeros((places, len(problems), 1), int)
    for row, (scores, own_costs, _, kept, _) in enumerate(problems):
        arriving[: len(scores), : len(scores), row, 0], costs[: len(scores), row, 0] = scores.T, own_costs
        for place in kept:
            arriving[place + 1 :, :place, row] = -np.inf
    # For each cell, where its path was before it paid for the place. The last cell stands for "could not pay".
    before = np.arange(width) - costs
    before = np.where(before < 0, -1, before + width * np.arange(len(problems))[:, None])
    best, reached = np.full((places, len(problems), width), -np.inf), np.full(len(problems) * width + 1, -np.inf)
    best[0, :, 0] = 0
    for place in range(1, places):
        reached[:-1] = (best[:place] + arriving[place, :place]).max(0).ravel()
        best[place] = reached[before[place]]
    return [best[: len(each.costs), row, : each.max_cost + 1] for row, each in enumerate(problems)]
