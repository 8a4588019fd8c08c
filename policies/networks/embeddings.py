"""The input layer of the recurrent policies."""

from collections.abc import Sequence
from functools import lru_cache

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from rl_compress.data.padding import pad
from rl_compress.data.vocabulary import PAD, UNKNOWN, Vocabulary
from rl_compress.lm.recurrent import head_positions
from rl_compress.policies.base import Policy, PolicySettings
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout, token_noise

_SHAPES, _DEPTHS, _SUBTREE_SIZES, _SMALL = 5, 12, 8, 8


class EmbeddingSettings(PolicySettings):
    word_size: PositiveInt = 64
    syntax_size: NonNegativeInt = 32  # tags and labels, each; 0 for words alone
    shapes: bool = True  # letter case and digits
    tree_features: bool = True  # depth in the tree and size of the subtree
    vectors: str | None = None  # pretrained word vectors: a GloVe-format file, or a spaCy model that has them
    dropout: float = Field(default=0.15, ge=0, lt=1)
    word_dropout: float = Field(default=0.1, ge=0, lt=1)  # share of words read as unknown in training


@lru_cache(maxsize=1 << 16)
def letter_shape(token: str) -> int:
    if any(map(str.isdigit, token)):
        return 1
    if token[:1].isupper():
        return 2 if token[1:2].isupper() else 3
    return 4 if token[:1].isalpha() else 0


def _subtree_size_classes(sentence: Sentence) -> list[int]:
    sizes = [1] * len(sentence)
    for index in sorted(range(len(sentence)), key=sentence.depths.__getitem__, reverse=True):
        if sentence.depths[index]:
            sizes[sentence.heads[index]] += sizes[index]
    return [min(size.bit_length(), _SUBTREE_SIZES - 1) for size in sizes]


class TokenEmbedding(nn.Module):
    def __init__(self, settings: EmbeddingSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.words = nn.Embedding(len(vocabulary.words), settings.word_size, padding_idx=PAD)
        nn.init.normal_(self.words.weight, std=0.1)
        self.size = settings.word_size
        if settings.syntax_size:
            self.tags = nn.Embedding(len(vocabulary.tags), settings.syntax_size)
            self.deps = nn.Embedding(len(vocabulary.deps), settings.syntax_size)
            self.size += 2 * settings.syntax_size
        if settings.shapes:
            self.shapes = nn.Embedding(_SHAPES, _SMALL)
            self.size += _SMALL
        if settings.tree_features:
            self.depths, self.subtrees = nn.Embedding(_DEPTHS, _SMALL), nn.Embedding(_SUBTREE_SIZES, _SMALL)
            self.size += 2 * _SMALL
        self.dropout = SentenceDropout(settings.dropout)

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """[sentences, tokens, size]"""
        device = self.words.weight.device
        ids = self.vocabulary.encode(sentences, device)
        words = ids.words
        if self.training and self.settings.word_dropout:
            hidden = token_noise(len(sentences), 1, words.shape[1], device)[:, 0] < self.settings.word_dropout
            words = torch.where(hidden, UNKNOWN, words)
        parts = [self.words(words)]
        if self.settings.syntax_size:
            parts += [self.tags(ids.tags), self.deps(ids.deps)]
        if self.settings.shapes:
            parts.append(self.shapes(pad([list(map(letter_shape, s.tokens)) for s in sentences], device)))
        if self.settings.tree_features:
            parts.append(self.depths(pad([s.depths for s in sentences], device).clamp(max=_DEPTHS - 1)))
            parts.append(self.subtrees(pad([_subtree_size_classes(s) for s in sentences], device)))
        return self.dropout(torch.cat(parts, -1))


class EmbeddingPolicy(Policy):
    """A policy that starts from `TokenEmbedding`."""

    def __init__(self, settings: EmbeddingSettings, assets: dict[str, object]) -> None:
        super().__init__(settings, assets)
        self.embedding = TokenEmbedding(settings, self.vocabulary)

    def load_pretrained(self) -> None:
        if self.settings.vectors:
            from rl_compress.policies.networks.word_vectors import copy_vectors

            copy_vectors(self.settings.vectors, self.vocabulary.words, self.embedding.words.weight)

    @property
    def reads_parse(self) -> bool:
        return bool(self.settings.syntax_size or self.settings.tree_features)

    def lengths(self, sentences: Sequence[Sentence]) -> Tensor:
        return torch.tensor([len(sentence) for sentence in sentences], device=self.device)

    def head_positions(self, sentences: Sequence[Sentence]) -> Tensor:
        return head_positions(sentences, self.device)
