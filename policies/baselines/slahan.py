"""A tagger in the style of SLAHAN (Kamigaito and Okumura, 2020): attention up and down the tree, and a gate."""

from collections.abc import Sequence
from typing import Any

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from rl_compress.data.padding import token_mask
from rl_compress.lm.recurrent import TwoWayRecurrent
from rl_compress.policies.baselines.label_lstm import LabelLstm, LabelLstmSettings
from rl_compress.policies.networks.sequential import State
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout


class SlahanSettings(LabelLstmSettings):
    hidden_size: PositiveInt = 96
    layers: PositiveInt = 1  # of the decoder
    orders: PositiveInt = 3  # how many arcs away the attention looks


class _TreeAttention(nn.Module):
    def __init__(self, width: int, orders: int) -> None:
        super().__init__()
        self.query = nn.Linear(width, width, bias=False)
        self.by_order = nn.Parameter(torch.zeros(orders + 1))

    def forward(self, states: Tensor, orders: Tensor) -> Tensor:
        """`orders` is [sentences, tokens, tokens]: the arcs from one token to another, or -1 where it may not look."""
        scores = self.query(states) @ states.transpose(1, 2) / states.shape[-1] ** 0.5 + self.by_order[orders]
        return scores.masked_fill(orders < 0, -torch.inf).softmax(-1) @ states


class SlahanTagger(LabelLstm):
    Settings = SlahanSettings

    def __init__(self, settings: SlahanSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        width = 2 * settings.hidden_size
        self.encoder = TwoWayRecurrent("lstm", self.embedding.size, settings.hidden_size)
        self.parents, self.descendants = _TreeAttention(width, settings.orders), _TreeAttention(width, settings.orders)
        self.gate = nn.Linear(3 * width, width)
        self.dropout = SentenceDropout(settings.dropout)
        self.add_decoder(2 * width)

    @property
    def reads_parse(self) -> bool:
        return True

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Tensor, State]:
        states = self.encoder(self.embedding(self.inputs(sentences)), self.lengths(sentences))
        upwards = self._ancestor_orders(sentences)
        above, below = self.parents(states, upwards), self.descendants(states, upwards.transpose(1, 2))
        gate = self.gate(torch.cat([states, above, below], -1)).sigmoid()
        features = self.dropout(torch.cat([states, gate * above + (1 - gate) * below], -1))
        zeros = states.new_zeros(len(sentences), self.settings.layers, self.settings.hidden_size)
        return features, self.start_state(sentences, zeros, zeros)

    def _ancestor_orders(self, sentences: Sequence[Sentence]) -> Tensor:
        """[sentences, tokens, tokens]: how many arcs lead up from one token to another; 0 to itself, else -1."""
        own = torch.arange(max(map(len, sentences)), device=self.device).expand(len(sentences), -1)
        heads = torch.where(token_mask(sentences, self.device), self.head_positions(sentences), own)
        orders = torch.full((*heads.shape, heads.shape[1]), -1, device=self.device)
        ancestors = [own]
        for _ in range(self.settings.orders):
            ancestors.append(heads.gather(1, ancestors[-1]))
        for order in reversed(range(len(ancestors))):  # the root is its own head, and the nearest order counts
            orders.scatter_(2, ancestors[order][..., None], order)
        return orders
