"""What every RL algorithm starts from: its settings, and a batch of scored samples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator
from torch import Tensor

from rl_compress.envs.batched import Rewards
from rl_compress.envs.objective import ObjectiveSettings
from rl_compress.envs.rewards import HF_PREFIX
from rl_compress.plugins import is_plugin
from rl_compress.policies.distributions.base import MaskDistribution
from rl_compress.training.config import TrainingConfig


class ReinforceConfig(ObjectiveSettings, TrainingConfig):
    section = "reinforce"
    always_stored = TrainingConfig.always_stored | {"fluency": "mean", "length": "rcr", "balanced_logging": False}

    algorithm: Literal["reinforce", "grpo", "best-of-k"] = "reinforce"
    policy: str | None = None  # by default that of `init`, else of the `supervised` section, else birnn-chain
    network: dict[str, Any] = {}  # changes to the starting policy's settings
    slm: str | None = None  # the evaluator's run
    style: str | None = None  # the one that is trained, by default the first; the others are held as they were
    samples: PositiveInt = 8  # for each sentence
    baseline: Literal["leave-one-out", "self-critical", "none"] = "leave-one-out"  # reinforce's
    updates: PositiveInt = 2  # grpo's, on each batch
    clip: PositiveFloat = 0.2  # grpo's: how far a sample's probability may move from where it was drawn, as a share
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
        if self.algorithm != "reinforce" and self.baseline != "leave-one-out":
            raise ValueError(f"a baseline is for reinforce; {self.algorithm} compares a sentence's samples")
        if self.baseline == "leave-one-out" and self.samples < 2:
            raise ValueError("comparing a sentence's samples needs samples=2 or more")
        return self


@dataclass(frozen=True)
class Collected:
    """One step's episodes."""

    ratios: Tensor  # [sentences]: what the policy was asked for
    at_start: MaskDistribution  # the starting policy's, for the same sentences
    masks: Tensor  # [sentences, samples, tokens]
    drawn_log_probs: Tensor  # [sentences, samples], under the policy that drew them, with no gradient
    rewards: Rewards  # with the self-critical baseline, the greedy decoding's come last


@dataclass(frozen=True)
class Gain:
    """What an update climbs, and its own curves. Each is [sentences, samples]."""

    values: Tensor
    curves: Mapping[str, Tensor] = field(default_factory=dict)


# From the episodes, and their log-probabilities under the policy as it now is.
Algorithm = Callable[[Collected, Tensor, ReinforceConfig], Gain]
