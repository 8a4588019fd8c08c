"""Rows of unequal length as one tensor."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from rl_compress.data.numbering import padded
from rl_compress.text.sentence import Sentence


def on_device(array: np.ndarray, device: torch.device) -> Tensor:
    return torch.from_numpy(array).to(device, non_blocking=True)


def pad(rows: Sequence[Sequence[float]], device: torch.device, dtype: type = np.int64) -> Tensor:
    """[rows, longest row], with zeros after each row's end."""
    return on_device(padded(rows, dtype), device)


def token_mask(sentences: Sequence[Sentence], device: torch.device) -> Tensor:
    """[sentences, tokens], false at padding."""
    return pad([[True] * len(sentence) for sentence in sentences], device, bool)
