"""What a trainer gives the loop: a loss and an evaluation."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn

from rl_compress.data.corpus import Example
from rl_compress.training.device import Processes


@dataclass(frozen=True)
class Step:
    """This process's examples for one update."""

    examples: Sequence[Example]
    processes: Processes
    progress: float = 0.0  # share of training that is done
    # A process with no example of its own repeats another's, at no weight, so that nobody waits for it.
    weight: float = 1.0
    update: int = 0  # counts those on the same examples

    def total(self, values: Tensor) -> Tensor:
        """The sum over all processes."""
        return self.processes.total(values.detach() * self.weight)


@dataclass(frozen=True)
class Loss:
    """Sums over a step's examples, which the loop divides by the global `count`."""

    total: Tensor
    count: float
    metrics: Mapping[str, Tensor]


class Task(nn.Module):
    model: nn.Module
    header: Mapping[str, Any]  # saved with the weights: all else that rebuilds the model
    unit: str  # what `Loss.count` counts
    updates = 1  # on each batch
    is_divisible = True  # whether a batch's loss is the sum of its parts' losses

    def forward(self, step: Step) -> Loss:
        raise NotImplementedError

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        """A score by which the best checkpoint is chosen, higher being better, and what to log."""
        raise NotImplementedError

    @property
    def state(self) -> dict[str, float]:
        """What a checkpoint must hold besides the model and the optimiser."""
        return {}

    def restore(self, state: Mapping[str, float]) -> None:
        """Take up the `state` of a checkpoint."""

    def finish(self) -> None:
        """Last touches to the weights that are kept, which the model now holds."""

    def warnings(self, curves: Sequence[Mapping[str, float]]) -> Mapping[str, str]:
        """What the curves so far say is going wrong, by kind."""
        return {}

    def closing_words(self) -> str:
        """What to tell the user about those weights."""
        return ""
