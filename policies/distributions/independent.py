"""Each token is kept or deleted by itself."""

from typing import Self

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from rl_compress.training.randomness import token_noise


class TokenDecisions:
    """A `MaskDistribution` made of one decision for each token. `present` is [sentences, tokens], false at padding."""

    def __init__(self, present: Tensor, cutoff: float) -> None:
        self._present, self._cutoff = present[:, None], cutoff

    def logits_along(self, masks: Tensor) -> Tensor:
        """The logit that each decision of these masks is drawn from."""
        raise NotImplementedError

    def _keep_from(self, cutoffs: Tensor) -> Tensor:
        """Keep each token whose logit reaches its cutoff."""
        raise NotImplementedError

    def sample(self, count: int) -> Tensor:
        sentences, _, tokens = self._present.shape
        return self._keep_from(token_noise(sentences, count, tokens, self._present.device).logit(1e-7))

    def mode(self) -> Tensor:
        return self._keep_from(torch.full(self._present.shape, self._cutoff, device=self._present.device))

    def log_prob(self, masks: Tensor) -> Tensor:
        logits = self.logits_along(masks)
        return (logsigmoid(torch.where(masks, logits, -logits)) * self._present).sum(-1)

    def entropy(self, samples: Tensor) -> Tensor:
        return self._cross_entropy(self, samples)

    def kl(self, other: Self, samples: Tensor) -> Tensor:
        return self._cross_entropy(other, samples) - self.entropy(samples)

    def _cross_entropy(self, other: Self, samples: Tensor) -> Tensor:
        keep, logits = self.logits_along(samples).sigmoid(), other.logits_along(samples)
        return (-(keep * logsigmoid(logits) + (1 - keep) * logsigmoid(-logits)) * self._present).sum(-1)


class Independent(TokenDecisions):
    def __init__(self, logits: Tensor, present: Tensor, cutoff: float = 0.0) -> None:
        """`logits` is [sentences, tokens]."""
        super().__init__(present, cutoff)
        self._logits = logits.float()[:, None]

    def logits_along(self, masks: Tensor) -> Tensor:
        return self._logits.expand_as(masks)

    def _keep_from(self, cutoffs: Tensor) -> Tensor:
        return (self._logits >= cutoffs) & self._present
