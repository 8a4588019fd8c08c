"""An LSTM decoder that is fed its earlier labels. Filippova's LSTM and the SLAHAN-style tagger are built on it."""

from collections.abc import Sequence

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from rl_compress.lm.recurrent import recurrent_stack
from rl_compress.policies.networks.embeddings import EmbeddingPolicy, EmbeddingSettings
from rl_compress.policies.networks.sequential import SequentialPolicy, State
from rl_compress.text.sentence import Sentence

HISTORY_SIZE = 6


class LabelLstmSettings(EmbeddingSettings):
    hidden_size: PositiveInt = 128
    layers: PositiveInt = 3
    parent_label: bool = False  # whether the head was kept, was deleted, or is yet to come
    beam_width: PositiveInt = 1


class LabelLstm(EmbeddingPolicy, SequentialPolicy):
    """The state is the LSTM's two tensors, each [rows, layers, hidden]; the decisions; and the heads."""

    def add_decoder(self, features: int) -> None:
        settings = self.settings
        self.decoder = recurrent_stack("lstm", features + HISTORY_SIZE, settings.hidden_size, settings.layers)
        self.output = nn.Linear(settings.hidden_size, 1)

    def start_state(self, sentences: Sequence[Sentence], hidden: Tensor, cell: Tensor) -> State:
        heads = self.head_positions(sentences)
        return hidden.float(), cell.float(), torch.zeros_like(heads, dtype=torch.bool), heads

    def _history(self, decisions: Tensor, heads: Tensor) -> Tensor:
        """[rows, tokens, HISTORY_SIZE]. Each position reads earlier decisions only."""
        positions = torch.arange(heads.shape[1], device=heads.device).expand_as(heads)
        previous, is_first = decisions.roll(1, 1), positions == 0
        of_head, head_seen = decisions.gather(1, heads), heads < positions
        bits = [
            is_first,
            previous & ~is_first,
            ~previous & ~is_first,
            of_head & head_seen,
            ~of_head & head_seen,
            ~head_seen,
        ]
        history = torch.stack(bits, -1).float()
        if not self.settings.parent_label:
            history[..., 3:] = 0
        return history

    def _decode(self, inputs: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        by_layer = hidden.transpose(0, 1).contiguous(), cell.transpose(0, 1).contiguous()
        outputs, (hidden, cell) = self.decoder(inputs, by_layer)
        return self.output(outputs)[..., 0], hidden.transpose(0, 1), cell.transpose(0, 1)

    def step(self, features: Tensor, state: State, position: int) -> tuple[Tensor, State]:
        hidden, cell, decisions, heads = state
        inputs = torch.cat([features, self._history(decisions, heads)[:, position]], -1)
        logits, hidden, cell = self._decode(inputs[:, None], hidden, cell)
        return logits[:, 0], (hidden, cell, decisions, heads)

    def advance(self, features: Tensor, state: State, position: int, keep: Tensor) -> State:
        hidden, cell, decisions, heads = state
        decisions = decisions.clone()
        decisions[:, position] = keep
        return hidden, cell, decisions, heads

    def logits_along(self, sentences: Sequence[Sentence], ratios: Tensor, masks: Tensor) -> Tensor:
        """With the decisions known, all positions run in one call."""
        features, (hidden, cell, _, heads) = self._encode_copies(sentences, masks.shape[1])
        inputs = torch.cat([features, self._history(masks.flatten(0, 1), heads)], -1)
        return self._decode(inputs, hidden, cell)[0].float().view_as(masks)

    def decide(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        return self.beam_search(sentences, self.settings.beam_width)
