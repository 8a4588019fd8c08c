"""The BiRNN tagger over word, tag and dependency-label embeddings."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from rl_compress.lm.recurrent import Cell, TwoWayRecurrent, gather_tokens
from rl_compress.policies.networks.embeddings import EmbeddingPolicy, EmbeddingSettings
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout


class BiRnnSettings(EmbeddingSettings):
    cell: Cell = "lstm"
    hidden_size: PositiveInt = 96  # each direction
    layers: PositiveInt = 2
    head_states: bool = True  # after each layer, mix in the states of a word's head and of the head's head
    reads_ratio: bool = False  # condition on the ratio that is asked for


class BiRnn(EmbeddingPolicy):
    Settings = BiRnnSettings

    def __init__(self, settings: BiRnnSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        width = 2 * settings.hidden_size
        inputs = [self.embedding.size] + [width] * (settings.layers - 1)
        self.layers = nn.ModuleList(TwoWayRecurrent(settings.cell, size, settings.hidden_size) for size in inputs)
        if settings.head_states:
            self.from_heads = nn.ModuleList(nn.Linear(3 * width, width) for _ in inputs)
        if settings.reads_ratio:
            self.from_ratio = nn.ModuleList(nn.Linear(3, size, bias=False) for size in inputs)
        self.dropout = SentenceDropout(settings.dropout)
        self.output = nn.Linear(width, 1)

    @property
    def reads_parse(self) -> bool:
        return super().reads_parse or self.settings.head_states

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        states, lengths = self.embedding(sentences), self.lengths(sentences)  # [sentences, tokens, width]
        heads = self.head_positions(sentences)
        # All zero where no ratio is asked for: [sentences, 1, 3].
        asked = torch.stack([(ratios > 0).float(), 4 * ratios - 2, ratios * lengths / 10], -1)
        asked = (asked * (ratios > 0)[:, None])[:, None]
        for number, layer in enumerate(self.layers):
            if self.settings.reads_ratio:
                states = states + self.from_ratio[number](asked)
            states = layer(states, lengths)
            if self.settings.head_states:
                of_head = gather_tokens(states, heads)
                around = torch.cat([states, of_head, gather_tokens(of_head, heads)], -1)
                states = states + self.from_heads[number](around).relu()
            states = self.dropout(states)
        return self.output(states)[..., 0]
