"""The environment that training uses: whole episodes, for many sentences and samples at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Example
from rl_compress.data.padding import pad, token_mask
from rl_compress.envs.episodes import Episodes
from rl_compress.envs.objective import Moments, Objective, ObjectiveSettings, Scores, Total
from rl_compress.envs.rewards import build_terms
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.text.sentence import Mask
from rl_compress.training.device import CPU


@dataclass(frozen=True)
class Rewards:
    """Each tensor is [sentences, samples]."""

    objective: Tensor  # what to optimise: the scaled terms, with length at its present price
    on_fixed_scale: Tensor  # the same at the reference price and a fixed spread, so that steps can be compared
    total: Tensor  # the weighted sum of the raw terms
    terms: dict[str, Tensor]  # raw, and `seams` where they are read
    ratios: Tensor


def _in_one_process(values: Tensor) -> Tensor:
    return values


class BatchedCompressionEnv:
    """`CompressionEnv` without the word-by-word steps, which carry no reward and reveal nothing.

    Observation: the sentences given to `reset`.
    Action: a boolean keep-mask, [sentences, samples, tokens]. Padding is ignored.
    Reward: `Rewards.objective`, from terms that each lie in [0, 1]. An empty compression gets 0 from every term.
    Episode end: every episode ends with its one step, after which the price of length is adjusted.
    """

    def __init__(self, settings: ObjectiveSettings, evaluator: Evaluator | None, device: torch.device = CPU) -> None:
        self.objective = Objective(settings)
        self.terms = build_terms(settings, evaluator, device)
        self._settings, self._evaluator, self._device = settings, evaluator, device
        self._examples: Sequence[Example] = ()
        self._fixed_moments: Moments | None = None  # of the first compressions seen

    def reset(self, examples: Sequence[Example], target_ratios: Tensor | None = None) -> None:
        """`target_ratios` is [sentences]; where it is 0 or absent, the configured target holds."""
        self._examples = examples
        self._asked = torch.zeros(len(examples), device=self._device) if target_ratios is None else target_ratios

    def step(self, masks: Tensor, total: Total = _in_one_process) -> Rewards:
        scores = self._scores(masks)
        rewards = self._rewards(scores, self.objective.moments(scores, total))
        self.objective.adjust_price(scores, total)
        return rewards

    def step_few(self, masks: Tensor, share: float) -> Rewards:
        """For too few episodes to scale their terms by: the first scale holds. They are this share of a batch."""
        scores = self._scores(masks)
        rewards = self._rewards(scores, self._fixed_moments or {})
        self.objective.adjust_price(scores, _in_one_process, share)
        return rewards

    def held_out(self, examples: Sequence[Example], masks: Sequence[Mask]) -> Rewards:
        """For one mask a sentence. The price is left alone."""

        def score(indices: list[int]) -> Tensor:
            self.reset([examples[index] for index in indices])
            scores = self._scores(pad([masks[index] for index in indices], self._device, bool)[:, None])
            return torch.cat([scores.ratios, scores.seams, *scores.terms.values()], 1)

        ratios, seams, *terms = torch.stack(map_by_length(score, [len(mask) for mask in masks])).split(1, 1)
        scores = Scores(dict(zip(self.terms, terms, strict=True)), ratios, seams, torch.zeros_like(ratios).bool())
        return self._rewards(scores, self.objective.moments(scores, _in_one_process))

    def _rewards(self, scores: Scores, moments: Moments) -> Rewards:
        objective = self.objective
        self._fixed_moments = self._fixed_moments or moments
        return Rewards(
            objective(scores, moments, objective.price),
            objective(scores, self._fixed_moments, self._settings.reference_price),
            torch.stack([objective.weights[label] * values for label, values in scores.terms.items()]).sum(0),
            scores.terms | ({"seams": scores.seams} if objective.seam_terms else {}),
            scores.ratios,
        )

    @torch.no_grad()
    def _scores(self, masks: Tensor) -> Scores:
        masks = masks & token_mask([example.sentence for example in self._examples], self._device)[:, None]
        targets = torch.where(self._asked > 0, self._asked, self._settings.target_ratio)
        episodes = Episodes(self._examples, masks, targets, self._evaluator)
        terms = {label: self._term(label, episodes) for label in self.terms}
        stacked = torch.stack(list(terms.values()))
        in_range = ((stacked >= 0) & (stacked <= 1 + 1e-4)).flatten(1).all(1).tolist()
        if not all(in_range):
            raise RlcError(f"the reward term {list(terms)[in_range.index(False)]} gave NaN or a value outside [0, 1]")
        ratios = episodes.ratios
        seams = episodes.fluency.seams if self.objective.seam_terms else torch.zeros_like(ratios)
        return Scores(terms, ratios, seams, (self._asked > 0)[:, None].expand_as(ratios))

    def _term(self, label: str, episodes: Episodes) -> Tensor:
        values = torch.as_tensor(self.terms[label](episodes), dtype=torch.float32, device=self._device)
        if values.shape != episodes.masks.shape[:2]:
            raise RlcError(f"the reward term {label} must return [sentences, samples], not {list(values.shape)}")
        return torch.where(episodes.ratios > 0, values, 0.0)
