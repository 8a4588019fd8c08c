"""Scoring the gap that a step from one kept word to the next leaves."""

import torch
from torch import Tensor, nn

from rl_compress.lm.recurrent import gather_tokens
from rl_compress.policies.distributions.places import PlaceGrid


class GapScorer(nn.Module):
    """What it costs or gains to delete all the words between two places. A new one gives 0 for every gap."""

    def __init__(self, width: int, size: int, reads_arcs: bool) -> None:
        super().__init__()
        self.ends = nn.Parameter(0.1 * torch.randn(2, width))
        self.opening, self.closing = nn.Linear(2 * width, 2 * size), nn.Linear(2 * width, 2 * size)
        self.output = nn.Linear(size, 1)
        self.join = nn.Parameter(torch.zeros(size))
        nn.init.zeros_(self.output.weight)
        nn.init.zeros_(self.output.bias)
        self.arcs = None
        if reads_arcs:
            costs = nn.Linear(size, 2, bias=False)
            nn.init.zeros_(costs.weight)
            self.arcs = nn.Sequential(nn.Linear(2 * width, size), nn.ReLU(), costs)

    def forward(self, states: Tensor, places: PlaceGrid) -> Tensor:
        """From [sentences, tokens, width] to [sentences, from place, to place]."""
        ends = self.ends[(places.numbers > 0).long()].to(states.dtype)
        states = torch.where(places.is_word[..., None], gather_tokens(states, places.tokens), ends)
        # Each side of a gap is the word that stays, with its neighbour that goes.
        before, left = self.opening(torch.cat([states, states.roll(-1, 1)], -1)).chunk(2, -1)
        after, right = self.closing(torch.cat([states, states.roll(1, 1)], -1)).chunk(2, -1)
        scores = self.output((before[:, :, None] + after[:, None]).relu_())[..., 0]
        scores = scores + (left * self.join) @ right.transpose(1, 2)
        if self.arcs:
            heads = places.heads
            scores = scores + _cut_arcs(self.arcs(torch.cat([states, gather_tokens(states, heads)], -1)).float(), heads)
        return scores.triu(2)


def _cut_arcs(costs: Tensor, heads: Tensor) -> Tensor:
    """For each gap, the sum over the arcs with one end in it.

    `costs` is [sentences, places, 2]: for deleting a word without its head, and its head without the word.
    """
    sentences, size = heads.shape
    own = torch.arange(size, device=heads.device).expand_as(heads)
    # An end counts wherever it lies in the gap, and both are taken off again where the whole arc does.
    firsts = torch.cat([own, heads, torch.minimum(own, heads)], 1)
    lasts = torch.cat([own, heads, torch.maximum(own, heads)], 1)
    values = torch.cat([costs[..., 0], costs[..., 1], -costs.sum(-1)], 1)
    spans = costs.new_zeros(sentences, size * size).scatter_add(1, firsts * size + lasts, values).view(-1, size, size)
    within = spans.flip(1).cumsum(1).flip(1).cumsum(2)  # [sentences, first place deleted, last place deleted]
    return within.roll((-1, 1), (1, 2))


class RiskScorer(nn.Module):
    """Minus the log-chance that a gap does no harm, from its two sides and from the words in it."""

    def __init__(self, width: int, size: int, reads_arcs: bool) -> None:
        super().__init__()
        self.gaps = GapScorer(width, size, reads_arcs)
        self.deleted = nn.Sequential(nn.Linear(width, size), nn.GELU(), nn.Linear(size, 1))

    def forward(self, states: Tensor, places: PlaceGrid) -> Tensor:
        """From [sentences, tokens, width] to [sentences, from place, to place]."""
        deleted = nn.functional.softplus(self.deleted(states)[..., 0].float() - 3).gather(1, places.tokens)
        before = (deleted * places.is_word).cumsum(1)
        within = before.roll(1, 1)[:, None] - before[:, :, None]
        return (nn.functional.softplus(self.gaps(states, places).float() - 2) + within).triu(2)
