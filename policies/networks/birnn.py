"""The BiRNN tagger over word, tag and dependency-label embeddings."""

from collections.abc import Mapping, Sequence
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
        self.input_sizes = inputs = [self.embedding.size] + [width] * (settings.layers - 1)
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
        inputs = self.inputs(sentences)
        inputs["ratios"] = ratios
        return self.graph(inputs)["logits"]

    def graph(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {"logits": self.output(self.states(inputs))[..., 0]}

    def side_inputs(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        """What is added to each layer's input, if anything: here the ratio that is asked for, [sentences, 1, size]."""
        if not self.settings.reads_ratio:
            return []
        ratios = inputs["ratios"]
        asked = torch.stack([(ratios > 0).float(), 4 * ratios - 2, ratios * inputs["lengths"] / 10], -1)
        return [layer(asked * (ratios > 0)[:, None])[:, None] for layer in self.from_ratio]

    def states(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """[sentences, tokens, 2 * hidden_size]"""
        states, side_inputs = self.embedding(inputs), self.side_inputs(inputs)
        for number, layer in enumerate(self.layers):
            if side_inputs:
                states = states + side_inputs[number]
            states = layer(states, inputs["lengths"])
            if self.settings.head_states:
                of_head = gather_tokens(states, heads := inputs["heads"])
                around = torch.cat([states, of_head, gather_tokens(of_head, heads)], -1)
                states = states + self.from_heads[number](around).relu()
            states = self.dropout(states)
        return states
