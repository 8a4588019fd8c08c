"""The syntax-aware language model of Zhao et al. (2018)."""

import math
from dataclasses import dataclass

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from rl_compress.data.numbering import PAD, UNKNOWN
from rl_compress.data.vocabulary import TokenIds, Vocabulary
from rl_compress.lm.recurrent import Cell, recurrent_stack, reverse_sentences
from rl_compress.training.config import Settings
from rl_compress.training.randomness import SentenceDropout


class LmSettings(Settings):
    syntax: bool = True  # read tags and dependency labels; false is the words-only ablation
    bidirectional: bool = True
    syntax_head: bool = True  # also predict each word's tag and label
    cell: Cell = "lstm"
    layers: PositiveInt = 1
    hidden_size: PositiveInt = 192  # each direction
    output_size: PositiveInt = 192
    word_size: PositiveInt = 96
    syntax_size: PositiveInt = 32  # tags and labels, each
    max_words: PositiveInt = 20_000
    min_count: PositiveInt = 2
    softmax_cutoffs: list[PositiveInt] = Field(default=[1000, 5000])  # of the adaptive softmax; [] for a full one
    dropout: float = Field(default=0.0, ge=0, lt=1)


@dataclass(frozen=True)
class TokenLogProbs:
    """The first three are [sentences, tokens], and zero at padding. Without a syntax head, only `words` is filled."""

    words: Tensor
    tags: Tensor
    deps: Tensor
    contexts: Tensor  # [sentences, tokens, width]: what each token was predicted from


class SyntaxLM(nn.Module):
    """Predicts word t from the words, tags and labels before it and, if bidirectional, after it; never from its own."""

    def __init__(self, settings: LmSettings, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.settings, self.vocabulary = settings, vocabulary
        self.words = nn.Embedding(len(vocabulary.words), settings.word_size, padding_idx=PAD)
        inputs = settings.word_size
        if settings.syntax:
            self.tags = nn.Embedding(len(vocabulary.tags), settings.syntax_size)
            self.deps = nn.Embedding(len(vocabulary.deps), settings.syntax_size)
            inputs += 2 * settings.syntax_size
        nn.init.normal_(self.words.weight, std=0.3)
        self.boundary = nn.Parameter(torch.zeros(inputs))
        self.dropout = SentenceDropout(settings.dropout)
        # Separate stacks: in a joint one, layer two would pass each word to its own prediction.
        self.directions = nn.ModuleList(
            recurrent_stack(settings.cell, inputs, settings.hidden_size, settings.layers)
            for _ in range(2 if settings.bidirectional else 1)
        )
        self.mix = nn.Linear(len(self.directions) * settings.hidden_size, settings.output_size)

        # An unknown word is predicted as its tag. Those classes are frequent, so they come first.
        self._backoff_classes = len(vocabulary.tags) if settings.syntax else 0
        classes = self._backoff_classes + len(vocabulary.words)
        self.output: nn.Module = nn.Linear(settings.output_size, classes)
        if settings.softmax_cutoffs:
            cutoffs = settings.softmax_cutoffs
            self.output = nn.AdaptiveLogSoftmaxWithLoss(settings.output_size, classes, cutoffs, 2.0, head_bias=True)
        if self.predicts_syntax:
            self.tag_output = nn.Linear(settings.output_size, len(vocabulary.tags))
            self.dep_output = nn.Linear(settings.output_size, len(vocabulary.deps))

    @property
    def predicts_syntax(self) -> bool:
        return self.settings.syntax and self.settings.syntax_head

    @property
    def unknown_charge(self) -> float:
        """The output layer gives the chance of some unknown word. Take there to be as many of those as known ones."""
        return math.log(len(self.vocabulary.words))

    def contexts(self, ids: TokenIds) -> Tensor:
        """What each token is predicted from: [sentences, tokens, directions * hidden_size]."""
        embedded = self.words(ids.words)
        if self.settings.syntax:
            embedded = torch.cat([embedded, self.tags(ids.tags), self.deps(ids.deps)], -1)
        embedded = self.dropout(embedded)
        states = [self._before_each(self.directions[0], embedded)]
        if self.settings.bidirectional:
            lengths = ids.present.sum(1)
            backward = self._before_each(self.directions[1], reverse_sentences(embedded, lengths))
            states.append(reverse_sentences(backward, lengths))
        return self.dropout(torch.cat(states, -1))

    def _before_each(self, stack: nn.Module, embedded: Tensor) -> Tensor:
        """The state after reading the boundary and every token before each position."""
        boundary = self.boundary.to(embedded.dtype).expand(len(embedded), 1, -1)
        return stack(torch.cat([boundary, embedded[:, :-1]], 1))[0]

    def word_classes(self, ids: TokenIds) -> Tensor:
        if not self.settings.syntax:
            return ids.words
        return torch.where(ids.words == UNKNOWN, ids.tags, ids.words + self._backoff_classes)

    def forward(self, ids: TokenIds) -> TokenLogProbs:
        real = ids.present.flatten().nonzero()[:, 0]  # the output layers are the main cost, so padding skips them
        contexts = self.contexts(ids)
        hidden = nn.functional.gelu(self.mix(contexts.flatten(0, 1).index_select(0, real)))
        classes = self.word_classes(ids).flatten()[real]
        zeros = torch.zeros(ids.words.numel(), device=real.device)

        def padded(log_probs: Tensor) -> Tensor:
            return zeros.index_copy(0, real, log_probs.float()).view_as(ids.words)

        if isinstance(self.output, nn.AdaptiveLogSoftmaxWithLoss):
            with torch.autocast(hidden.device.type, enabled=False):  # it mixes dtypes under autocast
                words = padded(self.output(hidden.float(), classes).output)
        else:
            words = padded(-cross_entropy(self.output(hidden), classes, reduction="none"))
        words = words - self.unknown_charge * (ids.words == UNKNOWN)
        if not self.predicts_syntax:
            return TokenLogProbs(words, zeros.view_as(words), zeros.view_as(words), contexts)
        return TokenLogProbs(
            words,
            padded(-cross_entropy(self.tag_output(hidden), ids.tags.flatten()[real], reduction="none")),
            padded(-cross_entropy(self.dep_output(hidden), ids.deps.flatten()[real], reduction="none")),
            contexts,
        )
