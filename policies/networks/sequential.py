"""Policies that decide from left to right, and see their earlier decisions."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid

from rl_compress.data.padding import token_mask
from rl_compress.policies.base import Policy
from rl_compress.policies.distributions.sequential import Rollout, Sequential
from rl_compress.text.sentence import Sentence

# Tensors with one row for each sequence being decoded.
State = tuple[Tensor, ...]


class SequentialPolicy(Policy):
    """A subclass defines `encode`, `step` and `advance`."""

    cpu_batch = (4096, 256)  # each position costs several calls, however many sentences share them

    def encode(self, sentences: Sequence[Sentence]) -> tuple[Tensor, State]:
        """Features, [sentences, tokens, width], and the state before the first token."""
        raise NotImplementedError

    def step(self, features: Tensor, state: State, position: int) -> tuple[Tensor, State]:
        """The logit, [rows], of the token whose features, [rows, width], are given."""
        raise NotImplementedError

    def advance(self, features: Tensor, state: State, position: int, keep: Tensor) -> State:
        """The state once that token is decided. `keep` is [rows]."""
        raise NotImplementedError

    def unroll(self, sentences: Sequence[Sentence], samples: int, choose: Callable[[int, Tensor], Tensor]) -> Rollout:
        """`choose` turns a position and its logits, [sentences, samples], into decisions."""
        features, state = self._encode_copies(sentences, samples)
        present = token_mask(sentences, self.device)
        masks, logits = [], []
        for position, token in enumerate(features.unbind(1)):
            logit, state = self.step(token, state, position)
            logits.append(logit.float().view(-1, samples))
            masks.append(choose(position, logits[-1]) & present[:, position, None])
            state = self.advance(token, state, position, masks[-1].flatten())
        return Rollout(torch.stack(masks, -1), torch.stack(logits, -1))

    def _encode_copies(self, sentences: Sequence[Sentence], copies: int) -> tuple[Tensor, State]:
        features, state = self.encode(sentences)
        return features.repeat_interleave(copies, 0), tuple(part.repeat_interleave(copies, 0) for part in state)

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        """The logits along the policy's own greedy path."""
        return self.unroll(sentences, 1, lambda _, logits: logits >= self.cutoff).logits[:, 0]

    def logits_along(self, sentences: Sequence[Sentence], ratios: Tensor, masks: Tensor) -> Tensor:
        return self.unroll(sentences, masks.shape[1], lambda position, _: masks[..., position]).logits

    def distribution(self, sentences: Sequence[Sentence], ratios: Tensor) -> Sequential:
        def roll_out(cutoffs: Tensor) -> Rollout:
            return self.unroll(sentences, cutoffs.shape[1], lambda position, logits: logits >= cutoffs[..., position])

        replay = partial(self.logits_along, sentences, ratios)
        return Sequential(roll_out, replay, token_mask(sentences, self.device), self.cutoff)

    def beam_search(self, sentences: Sequence[Sentence], width: int) -> Tensor:
        """The likeliest masks found, [sentences, tokens]."""
        features, state = self._encode_copies(sentences, width)
        present = token_mask(sentences, self.device)
        count = len(sentences)
        scores = torch.full((count, width), -torch.inf, device=self.device)
        scores[:, 0] = 0
        masks = torch.zeros((count * width, present.shape[1]), dtype=torch.bool, device=self.device)
        first_rows = width * torch.arange(count, device=self.device)[:, None]
        for position, token in enumerate(features.unbind(1)):
            logits, state = self.step(token, state, position)
            logits = torch.where(
                present[:, position, None], logits.float().view(count, width) - self.cutoff, -torch.inf
            )
            extended = torch.cat([scores + logsigmoid(-logits), scores + logsigmoid(logits)], 1)  # delete, then keep
            scores, choices = extended.topk(width, 1)
            rows, keep = (first_rows + choices % width).flatten(), (choices >= width).flatten()
            masks = masks[rows]
            masks[:, position] = keep
            state = self.advance(token, tuple(part[rows] for part in state), position, keep)
        return masks[first_rows[:, 0]]
