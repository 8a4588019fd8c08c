"""Where a chain's steps begin and end: a batch's words, with what the networks need to know of them."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from rl_compress.data.padding import pad
from rl_compress.english.articles import article_for
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import NO_HEAD, Sentence


class Places:
    """A batch's words, each sentence between a start at place 0 and an end. Punctuation has no place: it follows."""

    def __init__(self, sentences: Sequence[Sentence], device: torch.device) -> None:
        self.sentences = sentences
        self.punctuators = [Punctuator(sentence) for sentence in sentences]
        self.words = [[index for index, word in enumerate(each.is_word) if word] or [0] for each in self.punctuators]
        self.tokens = pad([[0, *words, 0] for words in self.words], device)  # [sentences, places]
        self.ends = torch.tensor([len(words) + 1 for words in self.words], device=device)[:, None]
        self.numbers = torch.arange(self.tokens.shape[1], device=device)
        self.is_word = (self.numbers > 0) & (self.numbers < self.ends)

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

    @cached_property
    def heads(self) -> Tensor:
        """[sentences, places]: the nearest word above each. A root is its own head, and so is the start."""
        rows = []
        for sentence, words in zip(self.sentences, self.words, strict=True):
            place = {token: number for number, token in enumerate(words, 1)}
            row = [0]
            for token in words:
                head = sentence.heads[token]
                while head != NO_HEAD and head not in place:
                    head = sentence.heads[head]
                row.append(place.get(head, place[token]))
            rows.append([*row, 0])
        return torch.where(self.is_word, pad(rows, self.tokens.device), self.numbers)

    @cached_property
    def article_clashes(self) -> Tensor:
        """[sentences, from place, to place]: true for a gap between "a" or "an" and a word that takes the other."""
        signs, rows = {"a": 1, "an": -1}, list(zip(self.sentences, self.words, strict=True))
        given = pad([[0, *(signs.get(s.words[i], 0) for i in words), 0] for s, words in rows], self.tokens.device)
        wanted = pad([[0, *(signs[article_for(s.tokens[i])] for i in words), 0] for s, words in rows], given.device)
        return (given[:, :, None] * wanted[:, None] < 0).triu(2)
