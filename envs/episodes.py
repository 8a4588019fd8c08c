"""What a reward term is given, and what it returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from torch import Tensor

from rl_compress.data.corpus import Example
from rl_compress.data.padding import token_mask
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator, Fluency, Reading
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Sentence


@dataclass(frozen=True)
class Episodes:
    """Several finished compressions of each of several sentences."""

    examples: Sequence[Example]
    masks: Tensor  # [sentences, samples, tokens], true for kept; false at padding
    target_ratios: Tensor  # [sentences]
    evaluator: Evaluator | None = None

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [example.sentence for example in self.examples]

    @cached_property
    def ratios(self) -> Tensor:
        """Kept over source tokens: [sentences, samples]."""
        return self.masks.sum(-1) / token_mask(self.sentences, self.masks.device).sum(-1, keepdim=True)

    @cached_property
    def reading(self) -> Reading:
        """One pass of the evaluator, shared by the terms that need it."""
        if self.evaluator is None:
            raise RlcError("this reward needs an evaluator; combine it with slm")
        return self.evaluator.read(self.sentences, self.masks)

    @cached_property
    def fluency(self) -> Fluency:
        return self.reading.fluency()

    @cached_property
    def texts(self) -> list[list[str]]:
        """Each sample of each sentence as text."""
        rows = zip(self.sentences, self.masks.tolist(), strict=True)
        return [[rebuild(sentence, mask[: len(sentence)]).text for mask in masks] for sentence, masks in rows]


class RewardTerm(Protocol):
    def __call__(self, episodes: Episodes) -> Tensor:
        """[sentences, samples], from 0 to 1, higher being better."""
