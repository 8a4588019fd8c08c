"""Tokens are decided from left to right, each in the light of the decisions before it."""

from collections.abc import Callable
from typing import NamedTuple

from torch import Tensor

from rl_compress.policies.distributions.independent import TokenDecisions


class Rollout(NamedTuple):
    """Each [sentences, samples, tokens]. A logit is the one that its decision was drawn from."""

    masks: Tensor
    logits: Tensor


class Sequential(TokenDecisions):
    """`roll_out` takes cutoffs, and `replay` masks, whose logits it returns. Both run the network."""

    def __init__(
        self, roll_out: Callable[[Tensor], Rollout], replay: Callable[[Tensor], Tensor], present: Tensor, cutoff: float
    ) -> None:
        super().__init__(present, cutoff)
        self._roll_out, self._replay = roll_out, replay
        self._known: list[Rollout] = []

    def logits_along(self, masks: Tensor) -> Tensor:
        if not any(known.masks is masks for known in self._known):
            self._known.append(Rollout(masks, self._replay(masks)))
        return next(known.logits for known in self._known if known.masks is masks)

    def _keep_from(self, cutoffs: Tensor) -> Tensor:
        self._known.append(self._roll_out(cutoffs))
        return self._known[-1].masks
