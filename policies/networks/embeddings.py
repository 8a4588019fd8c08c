"""The input layer of the recurrent policies."""

from collections.abc import Mapping, Sequence

import torch
from pydantic import Field, NonNegativeInt, PositiveInt
from torch import Tensor, nn

from rl_compress.data.numbering import PAD, UNKNOWN
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.lm.recurrent import head_positions
from rl_compress.models.batch import DEPTHS, ENDINGS, SHAPES, SUBTREE_SIZES, Batch
from rl_compress.policies.base import Policy, PolicySettings
from rl_compress.policies.inputs import Inputs
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout, token_noise

_SMALL = 8


class EmbeddingSettings(PolicySettings):
    word_size: PositiveInt = 64
    syntax_size: NonNegativeInt = 32  # tags and labels, each; 0 for words alone
    ending_size: NonNegativeInt = 0  # the last three letters, which say most where there are no tags
    shapes: bool = True  # letter case and digits
    tree_features: bool = True  # depth in the tree and size of the subtree
    vectors: str | None = None  # pretrained word vectors: a GloVe-format file, or a spaCy model that has them
    dropout: float = Field(default=0.15, ge=0, lt=1)
    word_dropout: float = Field(default=0.1, ge=0, lt=1)  # share of words read as unknown in training


class TokenEmbedding(nn.Module):
    """Each table is named after the array of `Batch` that it reads."""

    def __init__(self, settings: EmbeddingSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings = settings
        self.words = nn.Embedding(len(vocabulary.words), settings.word_size, padding_idx=PAD)
        nn.init.normal_(self.words.weight, std=0.1)
        self.size = settings.word_size
        if settings.syntax_size:
            self.tags = nn.Embedding(len(vocabulary.tags), settings.syntax_size)
            self.deps = nn.Embedding(len(vocabulary.deps), settings.syntax_size)
            self.size += 2 * settings.syntax_size
        if settings.shapes:
            self.shapes = nn.Embedding(SHAPES, _SMALL)
            self.size += _SMALL
        if settings.tree_features:
            self.depths, self.subtrees = nn.Embedding(DEPTHS, _SMALL), nn.Embedding(SUBTREE_SIZES, _SMALL)
            self.size += 2 * _SMALL
        if settings.ending_size:
            self.endings = nn.Embedding(ENDINGS, settings.ending_size)
            nn.init.normal_(self.endings.weight, std=0.1)
            self.size += settings.ending_size
        self.dropout = SentenceDropout(settings.dropout)

    def forward(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """[sentences, tokens, size]"""
        words, settings = inputs["words"], self.settings
        if self.training and settings.word_dropout:
            hidden = token_noise(len(words), 1, words.shape[1], words.device)[:, 0] < settings.word_dropout
            words = torch.where(hidden, UNKNOWN, words)
        others = [table(inputs[name]) for name, table in self.named_children() if name not in ("words", "dropout")]
        return self.dropout(torch.cat([self.words(words), *others], -1))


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

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        return Inputs(Batch(sentences, self.vocabulary), self.device)

    def lengths(self, sentences: Sequence[Sentence]) -> Tensor:
        return self.inputs(sentences)["lengths"]

    def head_positions(self, sentences: Sequence[Sentence]) -> Tensor:
        return head_positions(sentences, self.device)
