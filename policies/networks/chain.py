"""Policies that score each step from one kept word to the next."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self

import torch
from pydantic import NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor, nn

from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.steps import Steps
from rl_compress.decoding.system import check_style
from rl_compress.policies.distributions.chain import Chain
from rl_compress.policies.distributions.places import PlaceGrid, Places
from rl_compress.policies.inputs import Inputs
from rl_compress.policies.networks.birnn import BiRnn, BiRnnSettings
from rl_compress.policies.networks.gaps import GapScorer, RiskScorer
from rl_compress.policies.networks.syntax_guesser import SyntaxGuesser
from rl_compress.text.sentence import Sentence

# What "an man" or "the the" costs, in nats. The network has neither the sounds of words nor a way to compare them.
_CLASH = 6.0


class ChainSettings(BiRnnSettings):
    gap_size: PositiveInt = 48  # of the network that scores a gap
    styles: list[str] = []  # the first is the default
    length_bias: dict[str, float] = {}  # by style: nats added for each word that is kept
    confidence: bool = False  # also predict the judge's verdict; RL with the term `judge` turns this on
    syntax_weight: NonNegativeFloat = 0.0  # of a supervised side task, guessing the parse; for one that reads none
    makes_parse: bool = False  # the rules read that guess

    @model_validator(mode="after")
    def _learns_its_parse(self) -> Self:
        if self.makes_parse and not self.syntax_weight:
            raise ValueError("makes_parse needs a syntax_weight")
        return self


class Style(nn.Module):
    """How one style reads the states that all share, and its lengths. The first style reads them as they are."""

    calibration: Tensor  # the pull, then the biases

    def __init__(self, width: int, is_first: bool) -> None:
        super().__init__()
        self.register_buffer("calibration", torch.tensor([Calibration.pull, *Calibration.biases]))
        self.change = None
        if not is_first:
            last = nn.Linear(width // 2, width)
            nn.init.zeros_(last.weight)
            self.change = nn.Sequential(nn.Linear(width, width // 2), nn.GELU(), last)

    def forward(self, states: Tensor) -> Tensor:
        return states if self.change is None else states + self.change(states)


def _in_numbered_style(styles: nn.ModuleList, states: Tensor, number: Tensor) -> Tensor:
    """With no branch, which an exported graph could not hold: the weights are looked up, and the first's are zero."""
    if len(styles) == 1:
        return states
    others = [dict(style.named_parameters()) for style in styles[1:]]
    weights = {
        name: torch.stack([torch.zeros_like(weight), *(other[name] for other in others)])[number][0]
        for name, weight in others[0].items()
    }
    hidden = nn.functional.gelu(nn.functional.linear(states, weights["change.0.weight"], weights["change.0.bias"]))
    return states + nn.functional.linear(hidden, weights["change.2.weight"], weights["change.2.bias"])


class StyledChain(Chain):
    """It remembers the states that it was made from, so that other styles and the risks need no second encoding."""

    def __init__(self, scores: Tensor, places: Places, states: Tensor) -> None:
        super().__init__(scores, places)
        self.states = states


class BiRnnChain(BiRnn):
    """A step's score is the tagger's logit for the word that it arrives at, plus the score of its gap."""

    Settings = ChainSettings
    training_defaults: ClassVar[dict[str, dict[str, Any]]] = {
        "supervised": {"epochs": 4, "weight_decay": 0.05},
        "reinforce": {"learning_rate": 2e-4},
    }
    risk_curve: Tensor  # see `Steps`

    def __init__(self, settings: ChainSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        width = 2 * settings.hidden_size
        self.gaps = GapScorer(width, settings.gap_size, settings.head_states)
        self.styles = nn.ModuleList(Style(width, number == 0) for number in range(max(1, len(settings.styles))))
        self._style_number = 0
        self.risks = RiskScorer(width, settings.gap_size, settings.head_states) if settings.confidence else None
        self.syntax = SyntaxGuesser(width, self.vocabulary) if settings.syntax_weight else None
        self.register_buffer("risk_curve", torch.ones(2))

    def in_style(self, name: str | None) -> Self:
        """This policy, with the same weights, in one of its styles."""
        if name is None:
            return self
        check_style(name, self.settings.styles)
        styled = copy.copy(self)
        styled._style_number = self.settings.styles.index(name)
        return styled

    @property
    def _style(self) -> Any:
        return self.styles[self._style_number]

    @property
    def _length_bias(self) -> float:
        styles = self.settings.styles
        return self.settings.length_bias.get(styles[self._style_number], 0.0) if styles else 0.0

    @property
    def calibration(self) -> Calibration:
        pull, *biases = self._style.calibration.tolist()
        return Calibration(biases, pull)

    def set_calibration(self, calibration: Calibration) -> None:
        self._style.calibration.copy_(torch.tensor([calibration.pull, *calibration.biases]))

    def distribution(self, sentences: Sequence[Sentence], ratios: Tensor) -> StyledChain:
        """`ratios` make no difference: the decoder's bias sets the length."""
        return self.chain(self.encode(sentences), Places(sentences, self.device))

    def encode(self, sentences: Sequence[Sentence]) -> Tensor:
        """The states that all styles share: [sentences, tokens, width]."""
        return self.states(self.inputs(sentences))

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        inputs = super().inputs(sentences)
        inputs["ratios"] = torch.zeros(len(sentences), device=self.device)
        return inputs

    def chain(self, states: Tensor, places: Places) -> StyledChain:
        return StyledChain(self._scores(self._style(states), self._length_bias, places), places, states)

    def _scores(self, styled: Tensor, bias: float | Tensor, places: PlaceGrid) -> Tensor:
        """[sentences, from place, to place]"""
        keep = (self.output(styled)[..., 0].gather(1, places.tokens) + bias) * places.is_word
        return keep[:, None] + self.gaps(styled, places) - _CLASH * places.clashes

    def graph(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The input `style` is a style's number: [1]."""
        states, places, style = self.states(inputs), PlaceGrid(inputs), inputs["style"]
        biases = states.new_tensor([self.in_style(name)._length_bias for name in self.settings.styles or [None]])
        scores = self._scores(_in_numbered_style(self.styles, states, style), biases[style], places)
        return self._outputs(scores, states, places, inputs)

    def _outputs(
        self, scores: Tensor, states: Tensor, places: PlaceGrid, inputs: Mapping[str, Tensor]
    ) -> dict[str, Tensor]:
        outputs = {"scores": scores.float()} | ({"risks": self.risks(states, places)} if self.risks else {})
        return outputs | (self.syntax.guesses(states, inputs) if self.syntax and self.settings.makes_parse else {})

    def steps(self, sentences: Sequence[Sentence], ratios: Tensor) -> list[Steps]:
        inputs = self.inputs(sentences)
        states, places = self.states(inputs), PlaceGrid(inputs)
        outputs = self._outputs(self._scores(self._style(states), self._length_bias, places), states, places, inputs)
        return inputs.batch.steps(
            {name: each.cpu().numpy() for name, each in outputs.items()}, self.risk_curve.tolist()
        )

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        """The marginals, as logits."""
        return self.distribution(sentences, ratios).keep_chances().logit(1e-6)

    def decide(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        chain = self.distribution(sentences, ratios)
        return chain.places.masks(chain.visits[:, None] >= self.settings.threshold)[:, 0]

    def supervised_loss(self, sentences: Sequence[Sentence], ratios: Tensor, gold: Tensor, progress: float) -> Tensor:
        return -self.distribution(sentences, ratios).log_prob(gold[:, None]).sum()
