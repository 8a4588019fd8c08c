"""What the trainers ask of a policy, for one batch of sentences."""

from typing import Protocol, Self

from torch import Tensor


class MaskDistribution(Protocol):
    """Masks are boolean, [sentences, samples, tokens], and false at padding. Values are [sentences, samples].

    Entropy and KL are exact where they can be, and otherwise estimated along the given samples.
    """

    def sample(self, count: int) -> Tensor: ...

    def mode(self) -> Tensor:
        """The greedy or likeliest mask, as one sample."""

    def log_prob(self, masks: Tensor) -> Tensor: ...

    def entropy(self, samples: Tensor) -> Tensor: ...

    def kl(self, other: Self, samples: Tensor) -> Tensor: ...
