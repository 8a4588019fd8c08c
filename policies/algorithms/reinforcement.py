"""Training a policy on rewards: collect episodes, then update by one of the algorithms."""

import copy
from collections.abc import Mapping, Sequence

import torch

from rl_compress.data.corpus import Corpus
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.policies.algorithms.best_of_k import best_of_k
from rl_compress.policies.algorithms.collecting import Algorithm, Collected, ReinforceConfig
from rl_compress.policies.algorithms.grpo import grpo
from rl_compress.policies.algorithms.monitoring import before_and_after, held_out_summary
from rl_compress.policies.algorithms.reinforce import reinforce
from rl_compress.policies.algorithms.watchdog import warnings_in
from rl_compress.policies.base import Policy
from rl_compress.policies.distributions.base import MaskDistribution
from rl_compress.policies.predict import held_out_masks
from rl_compress.policies.registry import NamedPolicy
from rl_compress.text.sentence import Mask
from rl_compress.training.randomness import sentence_noise
from rl_compress.training.task import Loss, Step, Task

ASKED_RATIOS = (0.25, 0.9)
ALGORITHMS: dict[str, Algorithm] = {"reinforce": reinforce, "grpo": grpo, "best-of-k": best_of_k}


class Reinforcement(Task):
    unit = "episodes"
    is_divisible = False  # rewards are scaled, and length is priced, by the whole batch
    model: Policy

    def __init__(self, named: NamedPolicy, env: BatchedCompressionEnv, dev: Corpus, config: ReinforceConfig) -> None:
        super().__init__()
        self.model, self.header = named.policy, named.header()
        self.model.begin_training()
        self.start = copy.deepcopy(self.model).requires_grad_(False).eval()
        self.env, self.config, self.dev = env, config, list(dev)
        self.updates = config.updates if config.algorithm == "grpo" else 1
        self._before = self._held_out(self.start)  # which also fixes the scale on which the objective is logged

    def train(self, mode: bool = True) -> "Reinforcement":
        """Dropout stays off: its noise would count as exploration that the policy cannot learn from."""
        super().train(False)
        for module in self.model.modules():
            if isinstance(module, torch.nn.RNNBase):
                module.train(mode)  # cuDNN has no backward pass otherwise
        return self

    def acting(self, policy: Policy) -> Policy:
        """The part of a policy that RL trains."""
        return policy

    def collect(self, step: Step) -> tuple[Collected, MaskDistribution]:
        config, sentences = self.config, [example.sentence for example in step.examples]
        draws = sentence_noise(len(sentences), 2, self.model.device)
        lowest, highest = ASKED_RATIOS
        ratios = (lowest + draws[:, 0] * (highest - lowest)) * (draws[:, 1] < config.ratio_share)

        distribution = self.acting(self.model).distribution(sentences, ratios)
        masks = distribution.sample(config.samples)
        scored = torch.cat([masks, distribution.mode()], 1) if config.baseline == "self-critical" else masks
        self.env.reset(step.examples, ratios)
        at_start, rewards = self.acting(self.start).distribution(sentences, ratios), self.env.step(scored, step.total)
        return Collected(ratios, at_start, masks, distribution.log_prob(masks).detach(), rewards), distribution

    def forward(self, step: Step) -> Loss:
        if step.update == 0:
            self._episodes, distribution = self.collect(step)
        else:
            sentences = [example.sentence for example in step.examples]
            distribution = self.acting(self.model).distribution(sentences, self._episodes.ratios)
        return self.loss(self._episodes, distribution)

    def loss(self, episodes: Collected, distribution: MaskDistribution) -> Loss:
        config, masks, rewards = self.config, episodes.masks, episodes.rewards
        gain = ALGORITHMS[config.algorithm](episodes, distribution.log_prob(masks), config)
        entropy, kl = distribution.entropy(masks), distribution.kl(episodes.at_start, masks)  # [sentences, samples]
        regularizer = config.entropy_weight * entropy - config.kl_weight * kl
        loss = -(gain.values + regularizer).sum()

        curves = {"rollout/objective": rewards.on_fixed_scale[:, : config.samples] + regularizer}
        curves |= {"rollout/reward": rewards.total, "rollout/ratio": rewards.ratios}
        curves |= {f"rewards/{label}/mean": values for label, values in rewards.terms.items()}
        curves |= {"train/entropy": entropy, "train/kl": kl, **gain.curves}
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

    def warnings(self, curves: Sequence[Mapping[str, float]]) -> Mapping[str, str]:
        return warnings_in(curves, self.config)
