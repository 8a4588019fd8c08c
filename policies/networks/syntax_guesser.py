"""A side task for a network that reads no parse: guessing it, which teaches its states some grammar."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rl_compress.data.numbering import PAD, Numbering

_ARC_SIZE = 48


class SyntaxGuesser(nn.Module):
    def __init__(self, width: int, vocabulary: Numbering) -> None:
        super().__init__()
        self.sizes = [len(vocabulary.tags), len(vocabulary.deps), _ARC_SIZE, _ARC_SIZE]
        self.output = nn.Linear(width, sum(self.sizes))

    def forward(self, states: Tensor, inputs: Mapping[str, Tensor]) -> Tensor:
        """The loss on each token's tag, label and head, summed. `states` is [sentences, tokens, width]."""
        tags, deps, as_dependent, as_head = self.output(states).float().split(self.sizes, -1)
        present = inputs["words"] != PAD
        heads = (as_dependent @ as_head.transpose(1, 2)).masked_fill(~present[:, None], -1e4)
        guesses = {"tags": tags, "deps": deps, "heads": heads}
        losses = [cross_entropy(each.transpose(1, 2), inputs[name], reduction="none") for name, each in guesses.items()]
        return (torch.stack(losses) * present).sum()
