"""REINFORCE: sample compressions, score them, and raise the probability of those that beat their baseline."""

import copy
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor

from rl_compress.data.corpus import Corpus
from rl_compress.envs.batched import BatchedCompressionEnv, Rewards
from rl_compress.envs.objective import ObjectiveSettings
from rl_compress.envs.rewards import HF_PREFIX
from rl_compress.plugins import is_plugin
from rl_compress.policies.algorithms.monitoring import before_and_after, held_out_summary
from rl_compress.policies.base import Policy
from rl_compress.policies.distributions.base import MaskDistribution
from rl_compress.policies.predict import held_out_masks
from rl_compress.policies.registry import NamedPolicy
from rl_compress.text.sentence import Mask
from rl_compress.training.config import TrainingConfig
from rl_compress.training.randomness import sentence_noise
from rl_compress.training.task import Loss, Step, Task

ASKED_RATIOS = (0.25, 0.9)


class ReinforceConfig(ObjectiveSettings, TrainingConfig):
    section = "reinforce"
    always_stored = TrainingConfig.always_stored | {"fluency": "mean", "length": "rcr", "balanced_logging": False}

    policy: str | None = None  # by default that of `init`, else of the `supervised` section, else birnn-chain
    network: dict[str, Any] = {}  # changes to the starting policy's settings
    slm: str | None = None  # the evaluator's run
    style: str | None = None  # the one that is trained, by default the first; the others are held as they were
    samples: PositiveInt = 8  # for each sentence
    baseline: Literal["leave-one-out", "self-critical", "none"] = "leave-one-out"
    entropy_weight: NonNegativeFloat = 0.001
    kl_weight: NonNegativeFloat = 0.1  # to the starting policy
    # Of sentences that get a random target ratio, and are told it. A chain policy needs none.
    ratio_share: float = Field(default=0.0, ge=0, le=1)
    select_by: Literal["reward", "f1", "last"] = "reward"  # which checkpoint to keep, on held-out sentences
    epochs: PositiveInt = 100
    max_steps: PositiveInt | None = 500
    learning_rate: PositiveFloat = 5e-4
    evaluate_every: PositiveInt = 50
    balanced_logging: bool = True

    def plugins(self) -> list[str]:
        return [
            name for name in (*self.term_names, self.policy or "") if is_plugin(name) and not name.startswith(HF_PREFIX)
        ]

    @model_validator(mode="after")
    def _has_others_to_compare(self) -> "ReinforceConfig":
        if self.baseline == "leave-one-out" and self.samples < 2:
            raise ValueError("the leave-one-out baseline needs samples=2 or more")
        return self


@dataclass(frozen=True)
class Collected:
    """One step's episodes."""

    distribution: MaskDistribution
    at_start: MaskDistribution  # the starting policy's, for the same sentences
    masks: Tensor  # [sentences, samples, tokens]
    rewards: Rewards  # with the self-critical baseline, the greedy decoding's come last


class Reinforce(Task):
    unit = "episodes"
    model: Policy

    def __init__(self, named: NamedPolicy, env: BatchedCompressionEnv, dev: Corpus, config: ReinforceConfig) -> None:
        super().__init__()
        self.model, self.header = named.policy, named.header()
        self.model.begin_training()
        self.start = copy.deepcopy(self.model).requires_grad_(False).eval()
        self.env, self.config, self.dev = env, config, list(dev)
        self._before = self._held_out(self.start)  # which also fixes the scale on which the objective is logged

    def train(self, mode: bool = True) -> "Reinforce":
        """Dropout stays off: its noise would count as exploration that the policy cannot learn from."""
        super().train(False)
        for module in self.model.modules():
            if isinstance(module, torch.nn.RNNBase):
                module.train(mode)  # cuDNN has no backward pass otherwise
        return self

    def acting(self, policy: Policy) -> Policy:
        """The part of a policy that RL trains."""
        return policy

    def collect(self, step: Step) -> Collected:
        config, sentences = self.config, [example.sentence for example in step.examples]
        draws = sentence_noise(len(sentences), 2, self.model.device)
        lowest, highest = ASKED_RATIOS
        ratios = (lowest + draws[:, 0] * (highest - lowest)) * (draws[:, 1] < config.ratio_share)

        distribution = self.acting(self.model).distribution(sentences, ratios)
        masks = distribution.sample(config.samples)
        scored = torch.cat([masks, distribution.mode()], 1) if config.baseline == "self-critical" else masks
        self.env.reset(step.examples, ratios)
        return Collected(
            distribution,
            self.acting(self.start).distribution(sentences, ratios),
            masks,
            self.env.step(scored, step.total),
        )

    def forward(self, step: Step) -> Loss:
        return self.loss(self.collect(step))

    def loss(self, episodes: Collected) -> Loss:
        config = self.config
        distribution, masks, rewards = episodes.distribution, episodes.masks, episodes.rewards
        advantages = advantages_of(rewards.objective, config.baseline)  # this and the next three: [sentences, samples]
        log_probs = distribution.log_prob(masks)
        entropy, kl = distribution.entropy(masks), distribution.kl(episodes.at_start, masks)
        regularizer = config.entropy_weight * entropy - config.kl_weight * kl
        loss = -(advantages * log_probs + regularizer).sum()

        curves = {"rollout/objective": rewards.on_fixed_scale[:, : config.samples] + regularizer}
        curves |= {"rollout/reward": rewards.total, "rollout/ratio": rewards.ratios}
        curves |= {f"rewards/{label}/mean": values for label, values in rewards.terms.items()}
        curves |= {"train/entropy": entropy, "train/kl": kl}
        if self.env.objective.has_price:
            curves["train/length_price"] = torch.full_like(kl, self.env.objective.price)
        return Loss(loss, kl.numel(), {name: values[:, : config.samples].sum() for name, values in curves.items()})

    @property
    def state(self) -> dict[str, float]:
        return {"price": self.env.objective.price}

    def restore(self, state: Mapping[str, float]) -> None:
        self.env.objective.price = state.get("price", self.env.objective.price)

    @torch.no_grad()
    def _held_out(self, policy: Policy) -> tuple[list[Mask], dict[str, float | str]]:
        masks = held_out_masks(self.acting(policy), self.dev)
        rewards = self.env.held_out(self.dev, masks)
        curves = {"eval/objective": rewards.on_fixed_scale, "eval/reward": rewards.total}
        curves |= {f"eval/rewards/{label}/mean": values for label, values in rewards.terms.items()}
        return masks, held_out_summary(self.dev, masks) | {name: each.mean().item() for name, each in curves.items()}

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        _, summary = self._held_out(self.model)
        objective = float(summary["eval/objective"]) - self.env.objective.off_target(float(summary["eval/ratio"]))
        chosen_by = {"reward": objective, "f1": summary.get("eval/f1", 0), "last": 0}
        return float(chosen_by[self.config.select_by]), summary

    def closing_words(self) -> str:
        return before_and_after(self.dev, self._before, self._held_out(self.model))


def advantages_of(rewards: Tensor, baseline: str) -> Tensor:
    """[sentences, samples]. With the self-critical baseline, the greedy decoding's reward is one more, last column."""
    if baseline == "self-critical":
        return rewards[:, :-1] - rewards[:, -1:]
    if baseline == "leave-one-out":
        return rewards - (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)
    return rewards
