"""Where a chain's steps begin and end: a batch's words, with what the networks need to know of them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rl_compress.models.batch import Batch
from rl_compress.policies.inputs import Inputs
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Sentence


class PlaceGrid:
    """What scoring the steps needs: tensors alone, so that it can be exported. They are described in `Batch`."""

    def __init__(self, inputs: Mapping[str, Tensor]) -> None:
        self._inputs = inputs
        self.tokens, self.ends = inputs["places"], inputs["ends"][:, None]
        self.numbers = torch.arange(self.tokens.shape[1], device=self.tokens.device)
        self.is_word = (self.numbers > 0) & (self.numbers < self.ends)

    @property
    def heads(self) -> Tensor:
        return self._inputs["place_heads"]

    @property
    def clashes(self) -> Tensor:
        """[sentences, from place, to place]: true for a gap that would leave "an man" or "the the"."""
        given, wanted = self._inputs["articles"].float(), self._inputs["wanted_articles"].float()
        hashes = self._inputs["word_hashes"]
        is_repeat = (hashes[:, :, None] == hashes[:, None]) & self.is_word[:, None]
        return (2 * is_repeat.float() - given[:, :, None] * wanted[:, None]).triu(2) > 0


class Places(PlaceGrid):
    """With the sentences, to go between paths and masks."""

    def __init__(self, sentences: Sequence[Sentence], device: torch.device) -> None:
        batch = Batch(sentences)
        super().__init__(Inputs(batch, device))
        self.sentences, self.words = sentences, batch.decided

    @cached_property
    def punctuators(self) -> list[Punctuator]:
        return [Punctuator(sentence) for sentence in self.sentences]

    def visited(self, masks: Tensor) -> Tensor:
        """From [sentences, samples, tokens] to [sentences, samples, places], with the end but not the start."""
        kept = masks.gather(2, self.tokens[:, None].expand(-1, masks.shape[1], -1))
        return (kept & self.is_word[:, None]) | (self.numbers == self.ends)[:, None]

    def along(self, values: Tensor, masks: Tensor) -> Tensor:
        """The sum of `values`, [sentences, from place, to place], over each mask's steps; 0 for a mask with no word."""
        visited = self.visited(masks)
        previous = (visited * self.numbers).cummax(2).values.roll(1, 2)
        return torch.where(visited & (visited.sum(2, keepdim=True) > 1), values.gather(1, previous), 0.0).sum(2)

    def masks(self, visited: Tensor) -> Tensor:
        """The reverse of `visited`, with the punctuation that the kept words need."""
        masks = np.zeros((*visited.shape[:2], max(map(len, self.sentences))), dtype=bool)
        for rows, paths, words, punctuator in zip(
            masks, visited.cpu().numpy(), self.words, self.punctuators, strict=True
        ):
            size = len(punctuator.sentence)
            rows[:, words] = paths[:, 1 : len(words) + 1]
            chosen = list(map(tuple, rows[:, :size].tolist()))
            punctuated = {mask: punctuator(mask) for mask in set(chosen)}
            rows[:, :size] = [punctuated[mask] for mask in chosen]
        return torch.from_numpy(masks).to(visited.device)
