"""Grouping sentences of like length, so that little work goes to padding."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import numpy as np

Result = TypeVar("Result")

# Sentences are sorted within pools of this many batches: enough to remove padding, and batches still differ by epoch.
_BATCHES_PER_POOL = 50
_INFERENCE_TOKENS = 2048


def epoch_batches(
    lengths: np.ndarray, batch_size: int, seed: int, epoch: int, balanced: int | None = None
) -> list[np.ndarray]:
    """Every index once, in shuffled batches. A function of its arguments alone, so a run can resume anywhere.

    With `balanced`, each run of that many batches is a fair sample of short and long sentences.
    """
    random = np.random.default_rng([seed, epoch])
    order = random.permutation(len(lengths))
    pool_size = batch_size * (balanced or _BATCHES_PER_POOL)
    pools = []
    for start in range(0, len(order), pool_size):
        pool = order[start : start + pool_size]
        pool = pool[np.argsort(lengths[pool], kind="stable")]
        pools.append(np.split(pool, range(batch_size, len(pool), batch_size)))
    if not balanced:
        pools = [[batch for pool in pools for batch in pool]]
    return [pool[index] for pool in pools for index in random.permutation(len(pool))]


def length_groups(lengths: Sequence[int], budget: float, max_rows: float = math.inf) -> list[list[int]]:
    """The indices, from the shortest, in groups that are within a budget of tokens once padded."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or len(groups[-1]) >= max_rows or (len(groups[-1]) + 1) * lengths[index] > budget:
            groups.append([])
        groups[-1].append(index)
    return groups


def map_by_length(
    function: Callable[[list[int]], Iterable[Result]],
    lengths: Sequence[int],
    budget: int = _INFERENCE_TOKENS,
    max_rows: float = math.inf,
) -> list[Result]:
    """Call `function` on each of the `length_groups`; results come back in the given order."""
    batches = length_groups(lengths, budget, max_rows)
    results = {index: result for batch in batches for index, result in zip(batch, function(batch), strict=True)}
    return [results[index] for index in range(len(lengths))]
