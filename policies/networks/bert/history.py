"""BERTBi and BERTTri, which also see the encodings of the last one or two kept words."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from rl_compress.policies.networks.bert.tagger import BertPolicy, BertSettings
from rl_compress.policies.networks.sequential import SequentialPolicy, State
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import token_noise


class HistorySettings(BertSettings):
    history: PositiveInt = 1  # kept words that are seen
    head_size: PositiveInt = 256
    # Scheduled sampling: the share of history drawn from the model's own predictions rises from 0 to this.
    scheduled_sampling: float = Field(default=0.0, ge=0, le=1)
    gold_history: bool = False  # read the reference's history at test time too, which makes it an oracle


class BertHistoryTagger(BertPolicy, SequentialPolicy):
    """A hidden layer over a word's encoding and those of the last kept words, then a logit.

    The layer's product with each encoding is computed once for each slot that the word may fill, so a step only adds.
    The state is those products for the last kept words, newest first: [rows, history, 1 + history, head_size].
    """

    Settings = HistorySettings

    def __init__(self, settings: HistorySettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.by_slot = nn.Linear(self.width, (1 + settings.history) * settings.head_size)
        self.nothing_kept = nn.Parameter(torch.zeros(settings.history, 1 + settings.history, settings.head_size))
        self.output = nn.Linear(settings.head_size, 1)

    @property
    def is_oracle(self) -> bool:
        return bool(self.settings.gold_history)

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Tensor, State]:
        features = self.by_slot(self.word_features(sentences))
        return features, (self.nothing_kept.to(features.dtype).expand(len(sentences), -1, -1, -1),)

    def step(self, features: Tensor, state: State, position: int) -> tuple[Tensor, State]:
        hidden = features[:, : self.settings.head_size] + state[0][:, :, 1:].diagonal(dim1=1, dim2=2).sum(-1)
        return self.output(nn.functional.gelu(hidden))[:, 0], state

    def advance(self, features: Tensor, state: State, position: int, keep: Tensor) -> State:
        newest = features.view(len(features), 1, -1, self.settings.head_size)
        return (torch.where(keep[:, None, None, None], torch.cat([newest, state[0][:, :-1]], 1), state[0]),)

    def supervised_loss(self, sentences: Sequence[Sentence], ratios: Tensor, gold: Tensor, progress: float) -> Tensor:
        own = token_noise(len(sentences), 1, gold.shape[1], self.device) < self.settings.scheduled_sampling * progress

        def choose(position: int, logits: Tensor) -> Tensor:
            return torch.where(own[..., position], logits >= self.cutoff, gold[:, None, position])

        return self.tagging_loss(sentences, self.unroll(sentences, 1, choose).logits[:, 0], gold)
