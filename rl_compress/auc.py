"""The area under the ROC curve."""

import numpy as np
from scipy import stats


def roc_auc(scores: np.ndarray, labels: np.ndarray, axis: int = -1) -> np.ndarray:
    """The chance that a positive outranks a negative; NaN without both."""
    positives = labels.sum(axis)
    pairs = positives * (labels.shape[axis] - positives)
    wins = (stats.rankdata(scores, axis=axis) * labels).sum(axis) - positives * (positives + 1) / 2
    return wins / np.where(pairs > 0, pairs, np.nan)
