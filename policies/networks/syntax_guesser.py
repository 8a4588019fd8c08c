"""Guessing the parse from the states of a network that reads none. It teaches them grammar, and can feed the rules."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, kl_div

from rl_compress.data.numbering import PAD, UNKNOWN, Numbering
from rl_compress.lm.recurrent import gather_tokens

_ARC_SIZE, _LABEL_SIZE = 64, 64
_REACH = 12  # all longer arcs share one bias
_NEVER = -1e4


class SyntaxGuesser(nn.Module):
    """Throughout, `states` is [sentences, tokens, width], and a root is its own head."""

    def __init__(self, width: int, vocabulary: Numbering) -> None:
        super().__init__()
        self.sizes = [len(vocabulary.tags), _ARC_SIZE, _ARC_SIZE, _LABEL_SIZE, _LABEL_SIZE]
        self.parts = nn.Linear(width, sum(self.sizes))
        self.labels = nn.Linear(_LABEL_SIZE, len(vocabulary.deps))
        self.by_distance = nn.Parameter(-torch.arange(-_REACH, _REACH + 1).abs().log1p())

    def _tags_and_arcs(self, states: Tensor, inputs: Mapping[str, Tensor]) -> tuple[Tensor, Tensor, list[Tensor]]:
        """Logits, [sentences, tokens, tags] and [sentences, token, head], and the two halves of each arc's label."""
        tags, as_dependent, as_head, *halves = self.parts(states).float().split(self.sizes, -1)
        positions = torch.arange(states.shape[1], device=states.device)
        distances = (positions - positions[:, None]).clamp(-_REACH, _REACH) + _REACH
        arcs = (as_dependent @ as_head.transpose(1, 2)).float() + self.by_distance[distances]
        return tags, arcs.masked_fill((inputs["words"] == PAD)[:, None], _NEVER), halves

    def _deps(self, halves: list[Tensor], heads: Tensor) -> Tensor:
        return self.labels((halves[0] + gather_tokens(halves[1], heads)).relu()).float()

    def forward(self, states: Tensor, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """Logits, [tokens of all sentences, choices], with each label for the true head."""
        tags, arcs, halves = self._tags_and_arcs(states, inputs)
        logits = {"tags": tags, "heads": arcs, "deps": self._deps(halves, inputs["heads"])}
        return {name: each[inputs["words"] != PAD] for name, each in logits.items()}

    def loss(self, states: Tensor, inputs: Mapping[str, Tensor]) -> Tensor:
        present, guesses = inputs["words"] != PAD, self(states, inputs)
        losses = [cross_entropy(logits, inputs[name][present], reduction="sum") for name, logits in guesses.items()]
        return torch.stack(losses).sum()

    def guesses(self, states: Tensor, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """As `models/guessed_parse.py` reads them."""
        tags, arcs, halves = self._tags_and_arcs(states, inputs)
        arcs, positions = arcs.log_softmax(-1), torch.arange(states.shape[1], device=states.device)
        is_own = positions == positions[:, None]
        roots = (arcs * is_own).sum(2).masked_fill(inputs["words"] == PAD, _NEVER).argmax(1, keepdim=True)
        heads = torch.where(positions == roots, roots, arcs.masked_fill(is_own, _NEVER).argmax(2))
        names = {"guessed_tags": tags, "guessed_deps": self._deps(halves, heads)}
        best = {name: logits[..., UNKNOWN + 1 :].argmax(2) + UNKNOWN + 1 for name, logits in names.items()}
        return best | {"guessed_heads": heads, "arcs": arcs}


def drift(now: Mapping[str, Tensor], before: Mapping[str, Tensor]) -> Tensor:
    """The KL between two guessers' logits, summed."""
    pairs = ((now[name].log_softmax(1), before[name].log_softmax(1)) for name in now)
    return torch.stack([kl_div(*pair, reduction="sum", log_target=True) for pair in pairs]).sum()
