"""From a name such as `slm+structure` to weighted reward terms."""

from collections.abc import Mapping

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat

from rl_compress.envs.episodes import RewardTerm
from rl_compress.envs.judge_term import Acceptability
from rl_compress.envs.mask_terms import reference_f1, structure
from rl_compress.envs.paper_terms import CompressionRate, language_model, syntax_model
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.judge import Judge
from rl_compress.models.files import BUNDLED
from rl_compress.plugins import is_plugin, load_plugin
from rl_compress.training.config import Settings

RATIO, JUDGE = "ratio", "judge"
HF_PREFIX = "hf:"
_PLAIN_TERMS: dict[str, RewardTerm] = {
    "slm": language_model,
    "lm": language_model,
    "syntax": syntax_model,
    "structure": structure,
    "f1": reference_f1,
}
_BUILT_IN = [*_PLAIN_TERMS, "meaning", JUDGE, RATIO]
_EVALUATOR_TERMS = {"slm", "lm", "syntax", "meaning"}


class RewardSettings(Settings):
    reward: str = "slm"  # terms joined by +; `slm`, `lm` and `judge` bring `ratio` with them
    reward_model: str = BUNDLED  # the judge's run
    weights: dict[str, NonNegativeFloat] = {}  # by term; 1 where not given
    target_ratio: float = Field(default=0.4, gt=0, lt=1)
    ratio_sharpness: PositiveFloat = 4.0

    @property
    def term_names(self) -> list[str]:
        names = [name.strip() for name in self.reward.split("+")]
        for name in names:
            if name not in _BUILT_IN and not is_plugin(name):
                raise RlcError(f"unknown reward term {name!r}; use {', '.join(_BUILT_IN)}, hf:NAME or file.py:Name")
        return list(dict.fromkeys(names + ([RATIO] if {"slm", "lm", JUDGE} & set(names) else [])))

    @property
    def needs_evaluator(self) -> bool:
        return bool(_EVALUATOR_TERMS & set(self.term_names))

    def term_weights(self) -> dict[str, float]:
        """By label."""
        labels = [term_label(name) for name in self.term_names]
        if unknown := self.weights.keys() - {*labels, *_BUILT_IN, "hf"}:
            raise RlcError(f"there is a weight for {', '.join(sorted(unknown))}, but the terms are {', '.join(labels)}")
        return {label: self.weights.get(label, 1.0) for label in labels}


def term_label(name: str) -> str:
    """What a term is called in weights and curves: `hf` for hf:NAME, and Name for file.py:Name."""
    return "hf" if name.startswith(HF_PREFIX) else name.rpartition(":")[2]


def build_terms(
    settings: RewardSettings, evaluator: Evaluator | None, device: torch.device
) -> Mapping[str, RewardTerm]:
    """By label."""
    terms = {term_label(name): _build_term(name, settings, evaluator, device) for name in settings.term_names}
    if len(terms) < len(settings.term_names):
        raise RlcError(f"two terms of {settings.reward} have the same label")
    return terms


def _build_term(name: str, settings: RewardSettings, evaluator: Evaluator | None, device: torch.device) -> RewardTerm:
    if name in _EVALUATOR_TERMS:
        _check_evaluator(name, evaluator)
    if name == RATIO:
        return CompressionRate(settings.ratio_sharpness)
    if name == JUDGE:
        return Acceptability(Judge.load(settings.reward_model, device))
    if name == "meaning":
        from rl_compress.envs.meaning import Meaning

        assert evaluator
        return Meaning(evaluator.model.vocabulary)
    if name.startswith(HF_PREFIX):
        from rl_compress.envs.causal_lm_term import CausalLmFluency

        return CausalLmFluency(name.removeprefix(HF_PREFIX), device)
    if name in _PLAIN_TERMS:
        return _PLAIN_TERMS[name]
    plugin = load_plugin(name)
    return plugin() if isinstance(plugin, type) else plugin


def _check_evaluator(name: str, evaluator: Evaluator | None) -> None:
    if evaluator is None:
        raise RlcError(f"the reward {name} needs an evaluator")
    reads_syntax = evaluator.model.settings.syntax
    if name == "lm" and reads_syntax:
        raise RlcError(
            "--reward lm needs a words-only evaluator: train one with `rlc pretrain-slm --set network.syntax=false`"
        )
    if name == "slm" and not reads_syntax:
        raise RlcError("this evaluator reads words only; use it with --reward lm")
    if name == "syntax" and not evaluator.model.predicts_syntax:
        raise RlcError("the reward syntax needs an evaluator that was trained with network.syntax_head=true")
