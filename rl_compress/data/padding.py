"""Rows of unequal length as one tensor."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rl_compress.text.sentence import Sentence


def pad(rows: Sequence[Sequence[float]], device: torch.device, dtype: type = np.int64) -> Tensor:
    """[rows, longest row], with zeros after each row's end."""
    padded: np.ndarray = np.zeros((len(rows), max(1, *map(len, rows))), dtype=dtype)
    for index, row in enumerate(rows):
        padded[index, : len(row)] = row
    return torch.from_numpy(padded).to(device, non_blocking=True)


def token_mask(sentences: Sequence[Sentence], device: torch.device) -> Tensor:
    """[sentences, tokens], false at padding."""
    return pad([[True] * len(sentence) for sentence in sentences], device, bool)
