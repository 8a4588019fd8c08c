"""The last touches to a trained chain policy: what gives each ratio, and what its confidence means."""

from collections.abc import Sequence

import numpy as np
import torch
from scipy import optimize

from rl_compress.console import notice
from rl_compress.data.corpus import Example
from rl_compress.data.judgements import load_judgements
from rl_compress.data.records import ReadOptions
from rl_compress.decoding.chain_decoder import calibrate
from rl_compress.english.word_lists import word_lists
from rl_compress.errors import RlcError
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.predict import PolicyScorer

# The curve is held near "no change" as if by this many judgements, so that a handful cannot make it extreme.
_PRIOR = 5.0


def calibrate_lengths(policy: BiRnnChain, examples: Sequence[Example]) -> None:
    sentences = [part for example in examples for part in example.sentence.parts()]
    sentences = sentences if policy.reads_parse else [sentence.without_parse() for sentence in sentences]
    for styled in map(policy.in_style, policy.settings.styles or [None]):
        styled.set_calibration(calibrate(sentences, PolicyScorer(styled).steps(sentences, None), word_lists()))


def calibrate_confidence(policy: BiRnnChain, paths: Sequence[str], parser: str) -> None:
    """A policy learns its confidence from a judge that it has also learned to please, so it is too sure of itself."""
    if not policy.risks:
        raise RlcError("`judgements` calibrate a confidence, and this policy has none")
    corpus, judged = load_judgements(paths, parser, ReadOptions())
    sentences = [example.sentence for example in corpus if len(example.sentence.roots) == 1]
    pairs = [
        (steps.risk(steps.places(each.mask)), each.is_acceptable)
        for sentence, steps in zip(sentences, PolicyScorer(policy).steps(sentences, None), strict=True)
        for each in judged[sentence.text]
    ]
    risks, accepted = np.array([pair for pair in pairs if pair[0] > 0]).reshape(-1, 2).T

    def loss(logs: np.ndarray) -> float:
        scaled = np.exp(logs[0]) * risks ** np.exp(logs[1])
        return np.where(accepted, scaled, -np.log(-np.expm1(-scaled) + 1e-9)).sum() + _PRIOR * (logs**2).sum()

    policy.risk_curve.copy_(torch.from_numpy(np.exp(optimize.minimize(loss, [0.0, 0.0]).x)))
    notice(f"Confidence: calibrated on {len(risks):,} judgements")
