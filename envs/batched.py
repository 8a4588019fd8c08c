"""The environment that training uses: whole episodes, for many sentences and samples at once."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from rl_compress.data.corpus import Example
from rl_compress.data.padding import token_mask
from rl_compress.envs.episodes import Episodes
from rl_compress.envs.rewards import RewardSettings, build_terms
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.training.device import CPU


@dataclass(frozen=True)
class Rewards:
    """Each [sentences, samples]."""

    total: Tensor  # the weighted sum of the terms
    terms: dict[str, Tensor]
    ratios: Tensor


class BatchedCompressionEnv:
    """`CompressionEnv` without the word-by-word steps, which carry no reward and reveal nothing.

    Observation: the sentences given to `reset`.
    Action: a boolean keep-mask, [sentences, samples, tokens]. Padding is ignored.
    Reward: the weighted sum of terms that each lie in [0, 1]. An empty compression gets 0 from every term.
    Episode end: every episode ends with its one step.
    """

    def __init__(self, settings: RewardSettings, evaluator: Evaluator | None, device: torch.device = CPU) -> None:
        self.weights = settings.term_weights()
        self._terms = build_terms(settings, evaluator, device)
        self._target_ratio = settings.target_ratio
        self._evaluator = evaluator
        self._device = device
        self._examples: Sequence[Example] = ()

    def reset(self, examples: Sequence[Example], target_ratios: Tensor | None = None) -> None:
        """`target_ratios` is [sentences]; where it is 0 or absent, the configured target holds."""
        self._examples = examples
        given = torch.zeros(len(examples), device=self._device) if target_ratios is None else target_ratios
        self._targets = torch.where(given > 0, given, self._target_ratio)

    @torch.no_grad()
    def step(self, masks: Tensor) -> Rewards:
        masks = masks & token_mask([example.sentence for example in self._examples], self._device)[:, None]
        episodes = Episodes(self._examples, masks, self._targets, self._evaluator)
        terms = {label: self._score(label, episodes) for label in self._terms}
        stacked = torch.stack(list(terms.values()))
        in_range = ((stacked >= 0) & (stacked <= 1 + 1e-4)).flatten(1).all(1).tolist()
        if not all(in_range):
            raise RlcError(f"the reward term {list(terms)[in_range.index(False)]} gave NaN or a value outside [0, 1]")
        total = torch.stack([self.weights[label] * values for label, values in terms.items()]).sum(0)
        return Rewards(total, terms, episodes.ratios)

    def _score(self, label: str, episodes: Episodes) -> Tensor:
        values = torch.as_tensor(self._terms[label](episodes), dtype=torch.float32, device=self._device)
        if values.shape != episodes.masks.shape[:2]:
            raise RlcError(f"the reward term {label} must return [sentences, samples], not {list(values.shape)}")
        return torch.where(episodes.ratios > 0, values, 0.0)
