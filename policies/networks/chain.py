"""Policies that score each step from one kept word to the next."""

import copy
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.steps import Steps
from rl_compress.errors import RlcError
from rl_compress.policies.distributions.chain import Chain
from rl_compress.policies.distributions.places import Places
from rl_compress.policies.networks.birnn import BiRnn, BiRnnSettings
from rl_compress.policies.networks.gaps import GapScorer, RiskScorer
from rl_compress.text.sentence import Sentence

# What "an man" costs, in nats. The network reads words and not their sounds, so it could not learn this.
_WRONG_ARTICLE = 6.0


class ChainSettings(BiRnnSettings):
    gap_size: PositiveInt = 48  # of the network that scores a gap
    styles: list[str] = []  # the first is the default
    length_bias: dict[str, float] = {}  # by style: nats added for each word that is kept
    confidence: bool = False  # also predict the judge's verdict; RL with the term `judge` turns this on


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
        self.register_buffer("risk_curve", torch.ones(2))

    def in_style(self, name: str | None) -> Self:
        """This policy, with the same weights, in one of its styles."""
        if name is None:
            return self
        if name not in self.settings.styles:
            known = f"its styles are {', '.join(self.settings.styles)}" if self.settings.styles else "it has no styles"
            raise RlcError(f"this model has no style {name}: {known}")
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
        return self.states(sentences, torch.zeros(len(sentences), device=self.device))

    def chain(self, states: Tensor, places: Places) -> StyledChain:
        own = self._style(states)
        keep = (self.output(own)[..., 0].gather(1, places.tokens) + self._length_bias) * places.is_word
        scores = keep[:, None] + self.gaps(own, places) - _WRONG_ARTICLE * places.article_clashes
        return StyledChain(scores, places, states)

    def steps(self, sentences: Sequence[Sentence], ratios: Tensor) -> list[Steps]:
        chain = self.distribution(sentences, ratios)
        scores, (factor, power) = chain.scores.cpu().numpy(), self.risk_curve.tolist()
        risks = self.risks(chain.states, chain.places).cpu().numpy() if self.risks else None
        steps = []
        for row, words in enumerate(chain.places.words):
            own = row, slice(len(words) + 2), slice(len(words) + 2)
            own_risks = None if risks is None else risks[own].copy()
            steps.append(Steps(words, scores[own].copy(), own_risks, (factor, power)))
        return steps

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        """The marginals, as logits."""
        return self.distribution(sentences, ratios).keep_chances().logit(1e-6)

    def decide(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        chain = self.distribution(sentences, ratios)
        return chain.places.masks(chain.visits[:, None] >= self.settings.threshold)[:, 0]

    def supervised_loss(self, sentences: Sequence[Sentence], ratios: Tensor, gold: Tensor, progress: float) -> Tensor:
        return -self.distribution(sentences, ratios).log_prob(gold[:, None]).sum()
