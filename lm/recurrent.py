"""Recurrent layers over padded batches."""

from typing import Literal

import torch
from torch import Tensor, nn

Cell = Literal["lstm", "gru", "rnn"]


def recurrent_stack(cell: Cell, inputs: int, hidden: int, layers: int = 1) -> nn.Module:
    return {"lstm": nn.LSTM, "gru": nn.GRU, "rnn": nn.RNN}[cell](inputs, hidden, layers, batch_first=True)


def gather_tokens(features: Tensor, positions: Tensor) -> Tensor:
    """features[s, positions[s, t]]: [sentences, tokens, width] and [sentences, picks] to [sentences, picks, width]."""
    sentences, tokens, _ = features.shape
    rows = positions + tokens * torch.arange(sentences, device=positions.device)[:, None]
    return features.flatten(0, 1).index_select(0, rows.flatten()).unflatten(0, tuple(positions.shape))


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
