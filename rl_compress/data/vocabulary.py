"""Words, tags and dependency labels as tensors."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from rl_compress.data.numbering import PAD, Numbering
from rl_compress.data.padding import on_device
from rl_compress.text.sentence import Sentence


@dataclass(frozen=True)
class TokenIds:
    words: Tensor  # each [sentences, tokens], PAD after a sentence's end
    tags: Tensor
    deps: Tensor

    @property
    def present(self) -> Tensor:
        return self.words != PAD


class Vocabulary(Numbering):
    def encode(self, sentences: Sequence[Sentence], device: torch.device) -> TokenIds:
        return TokenIds(*(on_device(ids(sentences), device) for ids in (self.word_ids, self.tag_ids, self.dep_ids)))
