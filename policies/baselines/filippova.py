"""The three-layer LSTM of Filippova et al. (2015)."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from rl_compress.lm.recurrent import gather_tokens, recurrent_stack, reverse_sentences
from rl_compress.policies.baselines.label_lstm import LabelLstm, LabelLstmSettings
from rl_compress.policies.networks.sequential import State
from rl_compress.text.sentence import Sentence


class FilippovaSettings(LabelLstmSettings):
    syntax_size: NonNegativeInt = 0
    shapes: bool = False
    tree_features: bool = False
    parent_word: bool = False  # PAR; `parent_label` is PRES
    beam_width: PositiveInt = 5


class FilippovaLstm(LabelLstm):
    """Reads the sentence backwards, then labels it forwards."""

    Settings = FilippovaSettings

    def __init__(self, settings: FilippovaSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        features = self.embedding.size * (1 + settings.parent_word)
        self.reader = recurrent_stack("lstm", features, settings.hidden_size)
        self.to_state = nn.Linear(settings.hidden_size, 2 * settings.layers * settings.hidden_size)
        self.add_decoder(features)

    @property
    def reads_parse(self) -> bool:
        return super().reads_parse or self.settings.parent_word or self.settings.parent_label

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Tensor, State]:
        features, lengths = self.embedding(self.inputs(sentences)), self.lengths(sentences)
        if self.settings.parent_word:
            features = torch.cat([features, gather_tokens(features, self.head_positions(sentences))], -1)
        summary = gather_tokens(self.reader(reverse_sentences(features, lengths))[0], lengths[:, None] - 1)[:, 0]
        hidden, cell = self.to_state(summary).view(len(sentences), 2, self.settings.layers, -1).unbind(1)
        return features, self.start_state(sentences, hidden.tanh(), cell)
