"""Running a policy over any number of sentences."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Example
from rl_compress.data.padding import pad
from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.request import Request
from rl_compress.decoding.scorer import Scorer
from rl_compress.decoding.steps import Steps
from rl_compress.decoding.system import System
from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.training.device import mixed_precision

_GPU_BATCH_TOKENS = 8192


def threshold_masks(policy: Policy, sentences: Sequence[Sentence], ratios: Sequence[float] | None = None) -> list[Mask]:
    return _per_token(policy, policy.decide, sentences, ratios)


class PolicyScorer(Scorer):
    def __init__(self, policy: Policy) -> None:
        self._policy, self.reads_parse, self.cutoff = policy, policy.reads_parse, policy.cutoff
        self.is_chain = isinstance(policy, BiRnnChain)
        self.styles = policy.settings.styles if self.is_chain else ()
        self.has_confidence = self.is_chain and policy.settings.confidence
        self.makes_parse = self.is_chain and policy.settings.makes_parse

    def _styled(self, style: str | None) -> Any:
        return self._policy.in_style(style) if isinstance(self._policy, BiRnnChain) else self._policy

    def logits(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[list[float]]:
        return keep_logits(self._styled(style), sentences, ratios)

    def masks(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[Mask]:
        return threshold_masks(self._styled(style), sentences, ratios)

    def steps(self, sentences: Sequence[Sentence], style: str | None) -> list[Steps]:
        return _in_batches(self._policy, self._styled(style).steps, sentences, None)

    def calibration(self, style: str | None) -> Calibration:
        return self._styled(style).calibration


def policy_system(policy: Policy, decoder: str | None = None) -> System:
    return System(PolicyScorer(policy), decoder)


def held_out_masks(policy: Policy, examples: Sequence[Example]) -> list[Mask]:
    """By the policy's own decoding: the chain decoder, or the threshold. An oracle is shown the first reference."""
    sentences = [example.sentence for example in examples]
    if isinstance(policy, BiRnnChain):
        return policy_system(policy)(sentences, Request())
    if not policy.is_oracle:
        return threshold_masks(policy, sentences)
    if not all(example.references for example in examples):
        raise RlcError("this policy is an oracle that reads the reference, so every sentence needs one")
    gold = {id(example.sentence): example.references[0].mask for example in examples}

    def decide(batch: Sequence[Sentence], ratios: Tensor) -> Tensor:
        history = pad([gold[id(sentence)] for sentence in batch], policy.device, bool)
        return policy.logits_along(batch, ratios, history[:, None])[:, 0] >= policy.cutoff

    return _per_token(policy, decide, sentences, None)


def keep_logits(
    policy: Policy, sentences: Sequence[Sentence], ratios: Sequence[float] | None = None
) -> list[list[float]]:
    return _per_token(policy, policy, sentences, ratios)


def _per_token(
    policy: Policy,
    method: Callable[[Sequence[Sentence], Tensor], Tensor],
    sentences: Sequence[Sentence],
    ratios: Sequence[float] | None,
) -> list[Any]:
    rows = _in_batches(policy, lambda batch, asked: method(batch, asked).tolist(), sentences, ratios)
    return [row[: len(sentence)] for row, sentence in zip(rows, sentences, strict=True)]


@torch.no_grad()
def _in_batches(
    policy: Policy,
    method: Callable[[Sequence[Sentence], Tensor], list[Any]],
    sentences: Sequence[Sentence],
    ratios: Sequence[float] | None,
) -> list[Any]:
    def run(indices: list[int]) -> list[Any]:
        asked = torch.tensor([ratios[index] if ratios else 0.0 for index in indices], device=policy.device)
        with mixed_precision(policy.device):
            return method([sentences[index] for index in indices], asked)

    lengths = [len(sentence) for sentence in sentences]
    if policy.device.type == "cpu":
        return map_by_length(run, lengths, *policy.cpu_batch)
    return map_by_length(run, lengths, _GPU_BATCH_TOKENS)
