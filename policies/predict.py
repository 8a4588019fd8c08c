"""Running a policy over any number of sentences."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from typing import Any

import torch
from torch import Tensor

from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Example
from rl_compress.data.padding import pad
from rl_compress.decoding.chain_decoder import decode_chain
from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.steps import Steps
from rl_compress.english.word_lists import WordLists, word_lists
from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.text.holds import NO_HOLDS, Holds
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.training.device import mixed_precision

_GPU_BATCH_TOKENS = 8192


def threshold_masks(policy: Policy, sentences: Sequence[Sentence], ratios: Sequence[float] | None = None) -> list[Mask]:
    return _per_token(policy, policy.decide, sentences, ratios)


def chain_steps(policy: BiRnnChain, records: Sequence[Sentence]) -> list[list[Steps]]:
    """For each sentence of each record."""
    parts = [record.parts() for record in records]
    steps = iter(_in_batches(policy, policy.steps, list(chain.from_iterable(parts)), None))
    return [list(islice(steps, len(own))) for own in parts]


def chain_records(
    policy: BiRnnChain, records: Sequence[Sentence], keep: Sequence[str], lists: WordLists, holds: Iterable[Holds]
) -> Iterator[ScoredRecord[ChainSentence]]:
    for record, steps, own in zip(records, chain_steps(policy, records), holds, strict=False):
        yield ScoredRecord(ChainSentence, record, steps, keep, lists, own)


def held_out_masks(policy: Policy, examples: Sequence[Example]) -> list[Mask]:
    """By the policy's own decoding: the chain decoder, or the threshold. An oracle is shown the first reference."""
    sentences = [example.sentence for example in examples]
    if isinstance(policy, BiRnnChain):
        records, calibration = chain_records(policy, sentences, (), word_lists(), repeat(NO_HOLDS)), policy.calibration
        return [decode_chain(record, Request(), calibration).mask for record in records]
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
