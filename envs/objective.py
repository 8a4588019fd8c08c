"""From raw reward terms to what a policy optimises: their scaling, and the price of length."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch
from pydantic import PositiveFloat, model_validator
from torch import Tensor

from rl_compress.envs.rewards import RATIO, RewardSettings

# Terms that are geometric means of probabilities. They are small and skewed beside the others.
FLUENCY_TERMS = frozenset({"slm", "lm", "syntax", "hf"})
_READ_BY_SEAMS = frozenset({"slm", "lm"})
# Seams vary by about this many nats, so in this unit they weigh as much as a standardised term.
SEAM_UNIT = 6.0
_SMALLEST_FLUENCY, _CLIP = 1e-6, 5.0
_NEAR_TARGET, _MISS_COST = 0.03, 10.0

Moments = Mapping[str, tuple[Tensor, Tensor]]  # the mean and deviation of each term that is standardised
Total = Callable[[Tensor], Tensor]  # sums a tensor over all processes


class ObjectiveSettings(RewardSettings):
    fluency: Literal["seams", "mean"] = "seams"  # how `slm` and `lm` are read: against the source, or as R_SLM
    log_fluency: bool = True  # use the logarithm of the fluency terms that are means
    standardize_fluency: bool = True  # scale them to unit variance within the batch
    length: Literal["price", "rcr"] = "price"  # hold the mean at the target, or pull each sentence to it by R_CR
    reference_price: float = 0.0  # where the price starts, and at which the objective is logged
    price_step: PositiveFloat = 0.1  # how far a step moves the price, for each unit by which the mean ratio is off

    @model_validator(mode="before")
    @classmethod
    def _keys_choose_their_form(cls, values: dict[str, Any]) -> dict[str, Any]:
        """Whoever tunes R_SLM or R_CR, and names no form, wants that one."""
        implied = {"fluency": "mean"} if values.keys() & {"log_fluency", "standardize_fluency"} else {}
        return implied | ({"length": "rcr"} if "ratio_sharpness" in values else {}) | values


@dataclass(frozen=True)
class Scores:
    """Of finished episodes, before any scaling. Each tensor is [sentences, samples]."""

    terms: dict[str, Tensor]  # each from 0 to 1
    ratios: Tensor
    seams: Tensor  # zero where no term reads them
    has_own_target: Tensor  # a sentence that was asked for a ratio is held to it by R_CR, whatever the form


class Objective:
    def __init__(self, settings: ObjectiveSettings) -> None:
        self._settings, self.weights = settings, settings.term_weights()
        self.seam_terms = _READ_BY_SEAMS & self.weights.keys() if settings.fluency == "seams" else set()
        self._mean_terms = sorted(FLUENCY_TERMS & self.weights.keys() - self.seam_terms)
        self.has_price = settings.length == "price" and RATIO in self.weights
        self.price = settings.reference_price

    def _logged(self, label: str, values: Tensor) -> Tensor:
        is_log = self._settings.log_fluency and label in self._mean_terms
        return values.clamp(min=_SMALLEST_FLUENCY).log() if is_log else values

    def moments(self, scores: Scores, total: Total) -> Moments:
        """Over the compressions that are not empty."""
        moments, counted = {}, scores.ratios > 0
        for label in self._mean_terms if self._settings.standardize_fluency else ():
            values = self._logged(label, scores.terms[label]).double() * counted
            count, first, second = total(torch.stack([counted.sum(), values.sum(), values.square().sum()]))
            mean = first / count.clamp(min=1)
            variance = second / count.clamp(min=1) - mean**2
            moments[label] = mean.float(), torch.where(variance > 1e-12, variance, 1.0).sqrt().float()
        return moments

    def __call__(self, scores: Scores, moments: Moments, price: float) -> Tensor:
        """[sentences, samples]"""
        objective, is_empty = torch.zeros_like(scores.ratios), scores.ratios == 0
        for label, values in scores.terms.items():
            values = self._logged(label, values)
            if label in self.seam_terms:  # an empty compression has no seams, and must not win by that
                values = -scores.seams / SEAM_UNIT
                values = torch.where(is_empty, values.amin(1, keepdim=True) - _CLIP, values)
            elif label in moments:
                mean, deviation = moments[label]
                # Clipping keeps an empty compression lowest, without letting it drown the other samples.
                values = ((values - mean) / deviation).clamp(-_CLIP, _CLIP).masked_fill(is_empty, -_CLIP)
            elif label == RATIO and self.has_price:
                values = torch.where(scores.has_own_target, values, -price * self._excess(scores))
            objective += self.weights[label] * values
        return objective

    def _excess(self, scores: Scores) -> Tensor:
        return scores.ratios - self._settings.target_ratio

    def off_target(self, mean_ratio: float) -> float:
        """What to take off when checkpoints are compared. At one fixed price, the wrong length could win."""
        miss = abs(mean_ratio - self._settings.target_ratio)
        return _MISS_COST * max(0.0, miss - _NEAR_TARGET) if self.has_price else 0.0

    def adjust_price(self, scores: Scores, total: Total, share: float = 1.0) -> None:
        """Words get dearer while the outputs are too long on average, and cheaper while they are too short."""
        if self.has_price:
            priced = ~scores.has_own_target
            excess, count = total(torch.stack([(self._excess(scores) * priced).sum(), priced.sum()])).tolist()
            self.price += share * self._settings.price_step * excess / max(1, count)
