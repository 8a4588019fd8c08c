"""Noise that depends on the seed, the step and the example, but not on how a batch is split between processes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class BatchShare:
    """This process's part of the global batch."""

    rows: slice | list[int]
    global_size: int
    longest: int  # tokens in the global batch's longest sentence


_share: ContextVar[BatchShare | None] = ContextVar("share", default=None)


@contextmanager
def step_randomness(seed: int, step: int, share: BatchShare) -> Iterator[None]:
    torch.manual_seed(int(np.random.SeedSequence([seed, step]).generate_state(1)[0]))
    token = _share.set(share)
    try:
        yield
    finally:
        _share.reset(token)


def sentence_noise(sentences: int, width: int, device: torch.device) -> Tensor:
    """Uniform on [0, 1): [sentences, width]. It is drawn for the global batch, and this process takes its rows."""
    share = _share.get() or BatchShare(slice(None), sentences, 0)
    return torch.rand(share.global_size, width, device=device)[share.rows]


def token_noise(sentences: int, samples: int, tokens: int, device: torch.device) -> Tensor:
    """Uniform on [0, 1): [sentences, samples, tokens]."""
    share = _share.get()
    longest = share.longest if share else tokens
    return sentence_noise(sentences, samples * longest, device).unflatten(1, (samples, longest))[:, :, :tokens]


class SentenceDropout(nn.Module):
    """Drops the same features at every token of a sentence, which is also far cheaper than drawing for each."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, features: Tensor) -> Tensor:  # [sentences, tokens, width]
        if not self.training or not self.rate:
            return features
        kept = sentence_noise(len(features), features.shape[-1], features.device) >= self.rate
        return features * (kept / (1 - self.rate)).unsqueeze(1).to(features.dtype)
