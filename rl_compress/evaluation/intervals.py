"""Bootstrap intervals and paired tests, over sentences. They are seeded, so a table is the same every time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import stats

RESAMPLES = 2000
CONFIDENCE = 0.95

Interval = tuple[float, float]


@dataclass(frozen=True)
class Difference:
    mean: float
    interval: Interval
    p_value: float

    @property
    def is_significant(self) -> bool:
        return self.interval[0] > 0 or self.interval[1] < 0


def resampled(statistic: Callable[..., np.ndarray], *columns: np.ndarray) -> np.ndarray:
    """The statistic on each resample of the rows. It takes the columns and `axis`."""
    if len(columns[0]) < 2 or all(np.ptp(column) == 0 for column in columns):
        return np.atleast_1d(statistic(*columns, axis=-1))
    result = stats.bootstrap(
        columns,
        statistic,
        n_resamples=RESAMPLES,
        batch=200,
        paired=True,
        method="percentile",
        rng=np.random.default_rng(0),
    )
    return result.bootstrap_distribution


def interval_of(distribution: np.ndarray) -> Interval:
    low, high = np.nanquantile(distribution, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return float(low), float(high)


def mean_interval(values: np.ndarray) -> Interval:
    """NaN marks a sentence that has no value."""
    return interval_of(resampled(np.mean, values[~np.isnan(values)]))


def paired_difference(first: np.ndarray, second: np.ndarray) -> Difference:
    differences = (first - second)[~np.isnan(first - second)]
    means = resampled(np.mean, differences)
    if len(differences) < 2:  # one sentence is no evidence
        return Difference(float(means[0]), (-1.0, 1.0), 1.0)
    beyond_zero = min(np.mean(means <= 0), np.mean(means >= 0))
    return Difference(
        float(differences.mean()), interval_of(means), min(1.0, max(2 * float(beyond_zero), 1 / RESAMPLES))
    )
