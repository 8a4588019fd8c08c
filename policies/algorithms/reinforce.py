"""REINFORCE: sample compressions, score them, and raise the probability of those that beat their baseline."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor
from torch.nn.functional import logsigmoid

from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Corpus
from rl_compress.data.padding import pad, token_mask
from rl_compress.envs.batched import BatchedCompressionEnv, Rewards
from rl_compress.envs.rewards import HF_PREFIX, RewardSettings
from rl_compress.plugins import is_plugin
from rl_compress.policies.algorithms.monitoring import held_out_summary
from rl_compress.policies.base import Policy
from rl_compress.policies.predict import threshold_masks
from rl_compress.policies.registry import NamedPolicy
from rl_compress.text.sentence import Mask
from rl_compress.training.config import TrainingConfig
from rl_compress.training.randomness import sentence_noise, token_noise
from rl_compress.training.task import Loss, Step, Task

# Terms that are geometric means of probabilities. They are small and skewed beside the others.
FLUENCY_TERMS = frozenset({"slm", "lm", "syntax", "hf"})
ASKED_RATIOS = (0.25, 0.9)
_SMALLEST_FLUENCY = 1e-6


class ReinforceConfig(RewardSettings, TrainingConfig):
    section = "reinforce"

    policy: str | None = None  # by default that of `init`, or of the `supervised` section
    network: dict[str, Any] = {}  # changes to the starting policy's settings
    slm: str | None = None  # the evaluator's run
    samples: PositiveInt = 8  # for each sentence
    baseline: Literal["leave-one-out", "self-critical", "none"] = "leave-one-out"
    log_fluency: bool = True  # use the logarithm of the fluency terms
    standardize_fluency: bool = True  # scale them to unit variance within the batch
    entropy_weight: NonNegativeFloat = 0.001
    kl_weight: NonNegativeFloat = 0.1  # to the starting policy
    ratio_share: float = Field(default=0.0, ge=0, le=1)  # of sentences that get a random target ratio, and are told it
    select_by: Literal["reward", "f1", "last"] = "reward"  # which checkpoint to keep, on held-out sentences
    epochs: PositiveInt = 100
    max_steps: PositiveInt | None = 500
    learning_rate: PositiveFloat = 5e-4
    evaluate_every: PositiveInt = 50

    def plugins(self) -> list[str]:
        return [
            name for name in (*self.term_names, self.policy or "") if is_plugin(name) and not name.startswith(HF_PREFIX)
        ]

    @model_validator(mode="after")
    def _has_others_to_compare(self) -> "ReinforceConfig":
        if self.baseline == "leave-one-out" and self.samples < 2:
            raise ValueError("the leave-one-out baseline needs samples=2 or more")
        return self


class Reinforce(Task):
    unit = "episodes"
    model: Policy

    def __init__(self, named: NamedPolicy, env: BatchedCompressionEnv, dev: Corpus, config: ReinforceConfig) -> None:
        super().__init__()
        self.model, self.header = named.policy, named.header()
        self.model.begin_training()
        self.start = copy.deepcopy(self.model).requires_grad_(False).eval()
        self.env, self.config, self.dev = env, config, list(dev)
        # Held-out reward is standardised by the starting policy's spread, so that checkpoints are comparable.
        rewards = self._held_out_rewards(threshold_masks(self.start, [example.sentence for example in self.dev]))
        self._held_out_moments = self._moments(rewards, lambda values: values)

    def train(self, mode: bool = True) -> "Reinforce":
        """Dropout stays off: its noise would count as exploration that the policy cannot learn from."""
        super().train(False)
        for module in self.model.modules():
            if isinstance(module, torch.nn.RNNBase):
                module.train(mode)  # cuDNN has no backward pass otherwise
        return self

    def forward(self, step: Step) -> Loss:
        config, device = self.config, self.model.device
        sentences = [example.sentence for example in step.examples]
        present = token_mask(sentences, device)[:, None]  # [sentences, 1, tokens]
        draws = sentence_noise(len(sentences), 2, device)
        lowest, highest = ASKED_RATIOS
        ratios = (lowest + draws[:, 0] * (highest - lowest)) * (draws[:, 1] < config.ratio_share)

        cutoffs = token_noise(len(sentences), config.samples, present.shape[-1], device).logit(1e-7)
        if config.baseline == "self-critical":  # one more sample, with no noise
            cutoffs = torch.cat([cutoffs, torch.full_like(cutoffs[:, :1], self.model.cutoff)], 1)
        rollout = self.model.rollout(sentences, ratios, cutoffs)
        self.env.reset(step.examples, ratios)
        rewards = self.env.step(rollout.masks)
        objective = self._objective(rewards, self._moments(rewards, step.total))
        advantages = advantages_of(objective, config.baseline)  # [sentences, samples]

        masks, logits = rollout.masks[:, : config.samples], rollout.logits[:, : config.samples]
        with torch.no_grad():
            start_logits = self.start.logits_along(sentences, ratios, masks)
        log_probs = (logsigmoid(torch.where(masks, logits, -logits)) * present).sum(-1)
        entropy = (cross_entropy(logits, logits) * present).sum()
        kl = (cross_entropy(logits, start_logits) * present).sum() - entropy
        loss = -(advantages * log_probs).sum() - config.entropy_weight * entropy + config.kl_weight * kl

        per_episode = {"rollout/reward": rewards.total, "rollout/ratio": rewards.ratios}
        per_episode |= {f"rewards/{label}/mean": values for label, values in rewards.terms.items()}
        metrics = {name: values[:, : config.samples].sum() for name, values in per_episode.items()}
        return Loss(loss, log_probs.numel(), metrics | {"train/entropy": entropy, "train/kl": kl})

    def _shaped(self, label: str, values: Tensor) -> Tensor:
        is_log = self.config.log_fluency and label in FLUENCY_TERMS
        return values.clamp(min=_SMALLEST_FLUENCY).log() if is_log else values

    def _moments(self, rewards: Rewards, total: Any) -> dict[str, tuple[Tensor, Tensor]]:
        """Mean and deviation of each term to standardise, over the non-empty compressions of all processes."""
        moments = {}
        counted = rewards.ratios > 0
        for label in sorted(FLUENCY_TERMS & rewards.terms.keys()) if self.config.standardize_fluency else ():
            values = self._shaped(label, rewards.terms[label]).double() * counted
            count, first, second = total(torch.stack([counted.sum(), values.sum(), values.square().sum()]))
            mean = first / count.clamp(min=1)
            variance = second / count.clamp(min=1) - mean**2
            moments[label] = mean.float(), torch.where(variance > 1e-12, variance, 1.0).sqrt().float()
        return moments

    def _objective(self, rewards: Rewards, moments: Mapping[str, tuple[Tensor, Tensor]]) -> Tensor:
        """The reward as the policy is trained on it: [sentences, samples]."""
        objective = torch.zeros_like(rewards.total)
        for label, values in rewards.terms.items():
            values = self._shaped(label, values)
            if label in moments:
                mean, deviation = moments[label]
                # Clipping keeps an empty compression lowest, without letting it drown the other samples.
                values = ((values - mean) / deviation).clamp(-5, 5).masked_fill(rewards.ratios == 0, -5)
            objective += self.env.weights[label] * values
        return objective

    def _held_out_rewards(self, masks: Sequence[Mask]) -> Rewards:
        """With one sample a sentence."""

        def score(indices: list[int]) -> Tensor:
            self.env.reset([self.dev[index] for index in indices])
            rewards = self.env.step(pad([masks[index] for index in indices], self.model.device, bool)[:, None])
            return torch.cat([rewards.total, rewards.ratios, *rewards.terms.values()], 1)

        total, ratios, *terms = torch.stack(map_by_length(score, [len(mask) for mask in masks])).split(1, 1)
        return Rewards(total, dict(zip(self.env.weights, terms, strict=True)), ratios)

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        masks = threshold_masks(self.model, [example.sentence for example in self.dev])
        rewards = self._held_out_rewards(masks)
        objective = self._objective(rewards, self._held_out_moments).mean().item()
        summary = held_out_summary(self.dev, masks) | {"eval/objective": objective}
        summary["eval/reward"] = rewards.total.mean().item()
        summary |= {f"eval/rewards/{label}/mean": values.mean().item() for label, values in rewards.terms.items()}
        return float({"reward": objective, "f1": summary.get("eval/f1", 0), "last": 0}[self.config.select_by]), summary


def advantages_of(rewards: Tensor, baseline: str) -> Tensor:
    """[sentences, samples]. With the self-critical baseline, the greedy decoding's reward is one more, last column."""
    if baseline == "self-critical":
        return rewards[:, :-1] - rewards[:, -1:]
    if baseline == "leave-one-out":
        return rewards - (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)
    return rewards


def cross_entropy(logits: Tensor, other_logits: Tensor) -> Tensor:
    """Between two keep-or-delete distributions, for each token."""
    keep = logits.sigmoid()
    return -keep * logsigmoid(other_logits) - (1 - keep) * logsigmoid(-other_logits)
