"""Grouping sentences of like length, so that little work goes to padding."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")

# Sentences are sorted within pools of this many batches: enough to remove padding, and batches still differ by epoch.
_BATCHES_PER_POOL = 50
_INFERENCE_TOKENS = 2048


def epoch_batches(lengths: np.ndarray, batch_size: int, seed: int, epoch: int) -> list[np.ndarray]:
    """Every index once, in shuffled batches. A function of its arguments alone, so a run can resume anywhere."""
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(lengths))
    batches = []
    for start in range(0, len(order), batch_size * _BATCHES_PER_POOL):
        pool = order[start : start + batch_size * _BATCHES_PER_POOL]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        batches += np.split(pool, range(batch_size, len(pool), batch_size))
    return [batches[index] for index in random.permutation(len(batches))]


def map_by_length(
    function: Callable[[list[int]], Iterable[Result]],
    lengths: Sequence[int],
    budget: int = _INFERENCE_TOKENS,
    max_rows: float = math.inf,
) -> list[Result]:
    """Call `function` on batches of indices within a budget of padded tokens; results come back in the given order."""
    batches: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or len(batches[-1]) >= max_rows or (len(batches[-1]) + 1) * lengths[index] > budget:
            batches.append([])
        batches[-1].append(index)
    results = {index: result for batch in batches for index, result in zip(batch, function(batch), strict=True)}
    return [results[index] for index in range(len(lengths))]
