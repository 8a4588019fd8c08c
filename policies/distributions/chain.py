"""P(mask) is proportional to exp Σ s(i, j), over the steps from each kept word i to the next, j (McDonald 2006)."""

from collections.abc import Callable
from functools import cached_property
from typing import Self

import torch
from torch import Tensor

from rl_compress.policies.distributions.places import Places
from rl_compress.training.randomness import token_noise

_IMPOSSIBLE = -1e9  # not minus infinity, whose gradients are NaN


class Chain:
    """A `MaskDistribution`. Read from the end, a path is a Markov chain: each kept word draws the one before it.

    One forward recursion gives those draws' probabilities, and everything else follows from them exactly.
    """

    def __init__(self, scores: Tensor, places: Places) -> None:
        """`scores` is [sentences, from place, to place]."""
        self.places = places
        numbers = places.numbers
        is_empty = (numbers == 0)[:, None] & (numbers == places.ends)[:, None]
        self.scores = scores.float().masked_fill((numbers[:, None] >= numbers) | is_empty, _IMPOSSIBLE)

    def _arrivals(self, combine: Callable[[Tensor, int], Tensor]) -> Tensor:
        """[sentences, to place, from place]: the paths that arrive by this step, combined by sum or by maximum."""
        steps = self.scores.transpose(1, 2)
        reached = steps.new_zeros(len(steps), 1)
        for place, step in enumerate(steps.unbind(1)[1:], 1):
            reached = torch.cat([reached, combine(reached + step[:, :place], 1)[:, None]], 1)
        return reached[:, None] + steps

    @cached_property
    def _log_previous(self) -> Tensor:
        """[sentences, place, previous place]"""
        return self._arrivals(torch.logsumexp).log_softmax(-1)

    @cached_property
    def _previous(self) -> Tensor:
        return self._log_previous.exp().tril(-1)

    @cached_property
    def visits(self) -> Tensor:
        """The chance that each place is on the path: [sentences, places]."""
        at_end = (self.places.numbers == self.places.ends).float()[..., None]
        with torch.autocast(at_end.device.type, enabled=False):
            system = -self._previous.transpose(1, 2)
            return torch.linalg.solve_triangular(system, at_end, upper=True, unitriangular=True)[..., 0]

    def sample(self, count: int) -> Tensor:
        sentences, places = self.places.tokens.shape
        noise = token_noise(sentences, count, places - 2, self.scores.device)
        noise = torch.cat([noise[..., :1], noise[..., :1], noise], -1)  # place 1 always follows the start
        cumulative = self._previous.detach().cumsum(-1)  # [sentences, place, previous place]
        drawn = torch.searchsorted(cumulative, (noise.transpose(1, 2) * cumulative[..., -1:]).contiguous())
        return self._follow(drawn.transpose(1, 2))

    @torch.no_grad()
    def mode(self) -> Tensor:
        return self._follow(self._arrivals(torch.amax).argmax(-1)[:, None])

    def _follow(self, previous: Tensor) -> Tensor:
        """The masks that lead back from the end, given each place's previous one: [sentences, samples, places]."""
        previous = previous * (self.places.numbers > 0)
        at = self.places.ends[..., None].expand(-1, previous.shape[1], 1)
        visited = torch.zeros_like(previous, dtype=torch.bool)
        while (at := previous.gather(2, at)).any():
            visited.scatter_(2, at, True)
        return self.places.masks(visited)

    def log_prob(self, masks: Tensor) -> Tensor:
        """Of the masks' words. A mask with none is impossible, and counts as 0 so that it teaches nothing."""
        return self.places.along(self._log_previous.transpose(1, 2), masks)

    def entropy(self, samples: Tensor) -> Tensor:
        return self._expected(-self._log_previous, samples)

    def kl(self, other: Self, samples: Tensor) -> Tensor:
        return self._expected(self._log_previous - other._log_previous, samples)

    def _expected(self, step_values: Tensor, samples: Tensor) -> Tensor:
        """The expected sum over a path's steps, repeated for each sample."""
        return (self.visits * (self._previous * step_values).sum(2)).sum(1, keepdim=True).expand(samples.shape[:2])

    def keep_chances(self) -> Tensor:
        """The marginals, [sentences, tokens]; 0 for punctuation."""
        chances = self.visits.new_zeros(len(self.scores), max(map(len, self.places.sentences)))
        return chances.scatter_add(1, self.places.tokens, self.visits * self.places.is_word)
