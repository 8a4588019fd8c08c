"""Sequence-to-sequence with attention. It writes the compression word by word, by pointing into the source."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rl_compress.lm.recurrent import TwoWayRecurrent, gather_tokens, recurrent_stack
from rl_compress.policies.base import certain_logits
from rl_compress.policies.networks.embeddings import EmbeddingPolicy, EmbeddingSettings
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout


class Seq2SeqSettings(EmbeddingSettings):
    syntax_size: NonNegativeInt = 0
    shapes: bool = False
    tree_features: bool = False
    hidden_size: PositiveInt = 96


class Seq2Seq(EmbeddingPolicy):
    """Position 0 of the memory stands for both the start and the end of the output; token t is at t + 1."""

    Settings = Seq2SeqSettings
    can_sample = False

    def __init__(self, settings: Seq2SeqSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        width = 2 * settings.hidden_size
        self.encoder = TwoWayRecurrent("lstm", self.embedding.size, settings.hidden_size)
        self.boundary = nn.Parameter(torch.zeros(width))
        self.decoder = recurrent_stack("lstm", width, width)
        self.keys = nn.Linear(width, width)
        self.next_word = nn.Linear(width, 1)  # how much to favour the word right after the last one
        self.dropout = SentenceDropout(settings.dropout)

    def _memory(self, sentences: Sequence[Sentence]) -> Tensor:
        """[sentences, 1 + tokens, width]"""
        states = self.dropout(self.encoder(self.embedding(self.inputs(sentences)), self.lengths(sentences)))
        return torch.cat([self.boundary.to(states.dtype).expand(len(states), 1, -1), states], 1)

    def _attention(self, outputs: Tensor, keys: Tensor, previous: Tensor, lengths: Tensor) -> Tensor:
        """Scores, [sentences, steps, 1 + tokens], for ending or for each word after the previous one."""
        places = torch.arange(keys.shape[1], device=keys.device)
        scores = outputs @ keys.transpose(1, 2) + self.next_word(outputs) * (places == previous[..., None] + 1)
        allowed = ((places > previous[..., None]) & (places <= lengths[:, None, None])) | (places == 0)
        return scores.float().masked_fill(~allowed, -torch.inf)

    def supervised_loss(self, sentences: Sequence[Sentence], ratios: Tensor, gold: Tensor, progress: float) -> Tensor:
        memory, kept = self._memory(sentences), gold.sum(1, keepdim=True)
        order = (~gold).byte().argsort(dim=1, stable=True)[:, : int(kept.max())]
        targets = nn.functional.pad((order + 1) * gold.gather(1, order), (0, 1))  # [sentences, steps]
        previous = targets.roll(1, 1)
        outputs = self.decoder(gather_tokens(memory, previous))[0]
        scores = self._attention(outputs, self.keys(memory), previous, self.lengths(sentences))
        losses = cross_entropy(scores.transpose(1, 2), targets, reduction="none")
        return (losses * (torch.arange(targets.shape[1], device=self.device) <= kept)).sum()

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        memory, lengths = self._memory(sentences), self.lengths(sentences)
        keys, state = self.keys(memory), None
        chosen = torch.zeros(memory.shape[:2], dtype=torch.bool, device=self.device)
        previous = torch.zeros((len(sentences), 1), dtype=torch.long, device=self.device)
        while not chosen[:, 0].all():
            outputs, state = self.decoder(gather_tokens(memory, previous), state)
            previous = self._attention(outputs, keys, previous, lengths).argmax(-1) * ~chosen[:, :1]
            chosen.scatter_(1, previous, True)
        return certain_logits(chosen[:, 1:])
