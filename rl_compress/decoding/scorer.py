"""A model as the decoders see it, whether it runs on torch or on ONNX Runtime."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import chain, islice

from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.steps import Steps
from rl_compress.text.sentence import Mask, Sentence


class Scorer(ABC):
    """`style` is one of `styles`, or None for the first. `ratios` are what the policy is told: 0 leaves it free."""

    is_chain: bool
    styles: Sequence[str]
    has_confidence: bool
    reads_parse: bool
    makes_parse: bool  # its `steps` carry one, for the rules
    cutoff: float  # the threshold, as a logit

    @abstractmethod
    def logits(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[list[float]]:
        """For keeping each token."""

    @abstractmethod
    def masks(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[Mask]:
        """By the threshold."""

    @abstractmethod
    def steps(self, sentences: Sequence[Sentence], style: str | None) -> list[Steps]:
        """Only of a chain."""

    @abstractmethod
    def calibration(self, style: str | None) -> Calibration:
        """Only of a chain."""

    def steps_by_record(self, records: Sequence[Sentence], style: str | None) -> list[list[Steps]]:
        """For each sentence of each record."""
        parts = [record.parts() for record in records]
        steps = iter(self.steps(list(chain.from_iterable(parts)), style))
        return [list(islice(steps, len(own))) for own in parts]
