"""Recurrent layers over padded batches."""

from collections.abc import Sequence
from typing import Any, Literal

import torch
from torch import Tensor, nn

from rl_compress.data.padding import on_device
from rl_compress.models.batch import Batch
from rl_compress.text.sentence import Sentence

Cell = Literal["lstm", "gru", "rnn"]


class _InFloat32(nn.RNNBase):
    """Under autocast, cuDNN runs recurrent layers in float16 and not bfloat16, where small gradients would vanish."""

    def forward(self, features: Tensor, state: Any = None) -> Any:
        with torch.autocast(features.device.type, enabled=False):
            return super().forward(features.float(), state)


class _Lstm(_InFloat32, nn.LSTM): ...  # type: ignore[misc]


class _Gru(_InFloat32, nn.GRU): ...  # type: ignore[misc]


class _Rnn(_InFloat32, nn.RNN): ...  # type: ignore[misc]


def recurrent_stack(cell: Cell, inputs: int, hidden: int, layers: int = 1) -> nn.Module:
    """It takes [sentences, tokens, inputs] and optionally a float32 state, and returns its outputs and last state."""
    return {"lstm": _Lstm, "gru": _Gru, "rnn": _Rnn}[cell](inputs, hidden, layers, batch_first=True)


def gather_tokens(features: Tensor, positions: Tensor) -> Tensor:
    """features[s, positions[s, t]]: [sentences, tokens, width] and [sentences, picks] to [sentences, picks, width]."""
    sentences, tokens, _ = features.shape
    rows = positions + tokens * torch.arange(sentences, device=positions.device)[:, None]
    return features.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, tuple(positions.shape))


def head_positions(sentences: Sequence[Sentence], device: torch.device) -> Tensor:
    """[sentences, tokens]. A root is its own head."""
    return on_device(Batch(sentences).heads, device)


def reverse_sentences(features: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence back to front, with its padding still at the end. [sentences, tokens, width]."""
    positions = torch.arange(features.shape[1], device=features.device)
    mirrored = lengths[:, None] - 1 - positions
    return gather_tokens(features, torch.where(mirrored >= 0, mirrored, positions))


class TwoWayRecurrent(nn.Module):
    """A forward and a backward stack that never see each other, nor any padding before a real token.

    Reversing by hand keeps the fused kernels that packed sequences lose on a CPU, and needs no lengths on the host.
    """

    def __init__(self, cell: Cell, inputs: int, hidden: int, layers: int = 1) -> None:
        super().__init__()
        self.rightwards = recurrent_stack(cell, inputs, hidden, layers)
        self.leftwards = recurrent_stack(cell, inputs, hidden, layers)

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        """[sentences, tokens, inputs] to [sentences, tokens, 2 * hidden]."""
        leftwards = self.leftwards(reverse_sentences(features, lengths))[0]
        return torch.cat([self.rightwards(features)[0], reverse_sentences(leftwards, lengths)], -1)
