"""What RL adds for a chain policy: holding its other styles and its parse, and teaching it the judge's verdicts."""

from dataclasses import replace

import torch
from torch import Tensor

from rl_compress.data.corpus import Corpus
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.judge_term import Acceptability
from rl_compress.envs.rewards import JUDGE
from rl_compress.policies.algorithms.calibrating import calibrate_lengths
from rl_compress.policies.algorithms.collecting import Collected, ReinforceConfig
from rl_compress.policies.algorithms.reinforcement import Reinforcement
from rl_compress.policies.base import Policy
from rl_compress.policies.distributions.base import MaskDistribution
from rl_compress.policies.networks.chain import BiRnnChain, StyledChain
from rl_compress.policies.networks.syntax_guesser import drift
from rl_compress.policies.registry import NamedPolicy
from rl_compress.training.task import Loss

# On the KL of each other style, and of the parse. They share the network's states, so they would drift.
_HOLD_WEIGHT, _PARSE_HOLD_WEIGHT = 0.3, 0.05


class ChainReinforcement(Reinforcement):
    model: BiRnnChain
    start: BiRnnChain

    def __init__(self, named: NamedPolicy, env: BatchedCompressionEnv, dev: Corpus, config: ReinforceConfig) -> None:
        super().__init__(named, env, dev, config)
        styles = self.model.settings.styles
        self._held = [style for style in styles if style != (config.style or styles[0])]

    def acting(self, policy: Policy) -> Policy:
        assert isinstance(policy, BiRnnChain)
        return policy.in_style(self.config.style)

    def loss(self, episodes: Collected, distribution: MaskDistribution) -> Loss:
        loss, chain, at_start = super().loss(episodes, distribution), distribution, episodes.at_start
        assert isinstance(chain, StyledChain) and isinstance(at_start, StyledChain)
        total, metrics = loss.total, dict(loss.metrics)
        others = [self.model.in_style(style).chain(chain.states, chain.places) for style in self._held]
        for style, other in zip(self._held, others, strict=True):
            before = self.start.in_style(style).chain(at_start.states, at_start.places)
            metrics[f"train/{style}/kl"] = before.kl(other, episodes.masks).sum()
            total = total + _HOLD_WEIGHT * metrics[f"train/{style}/kl"]
        if self.model.settings.makes_parse:
            metrics["train/syntax/kl"] = episodes.masks.shape[1] * self._parse_drift(chain, at_start)
            total = total + _PARSE_HOLD_WEIGHT * metrics["train/syntax/kl"]
        if JUDGE in episodes.rewards.terms:
            metrics["train/confidence_loss"] = self._confidence_loss(chain, others, episodes)
            total = total + metrics["train/confidence_loss"]
        return replace(loss, total=total, metrics=metrics)

    def _parse_drift(self, chain: StyledChain, at_start: StyledChain) -> Tensor:
        assert self.model.syntax and self.start.syntax
        inputs = self.model.inputs(chain.places.sentences)
        return drift(self.model.syntax(chain.states, inputs), self.start.syntax(at_start.states, inputs))

    def _confidence_loss(self, chain: StyledChain, others: list[StyledChain], episodes: Collected) -> Tensor:
        """On the samples, and on each other style's best output. It does not change the policy's states."""
        masks, term = episodes.masks, self.env.terms[JUDGE]
        verdicts = episodes.rewards.terms[JUDGE][:, : masks.shape[1]]
        assert self.model.risks and isinstance(term, Acceptability)
        if others:
            more, sentences = torch.cat([other.mode() for other in others], 1), chain.places.sentences
            verdicts = torch.cat(
                [verdicts, term.judge.acceptable(sentences, term.judge.evaluator.read(sentences, more))], 1
            )
            masks = torch.cat([masks, more], 1)
        risks = chain.places.along(self.model.risks(chain.states.detach(), chain.places), masks)
        losses = verdicts * risks - (1 - verdicts) * torch.log(-torch.expm1(-risks.clamp(min=1e-4)))
        return (losses * (risks > 0)).sum()

    def finish(self) -> None:
        calibrate_lengths(self.model, self.dev)
