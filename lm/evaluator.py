"""A trained language model, as a reader of compressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rl_compress.data.numbering import PAD
from rl_compress.data.vocabulary import TokenIds, Vocabulary
from rl_compress.lm.model import LmSettings, SyntaxLM, TokenLogProbs
from rl_compress.models.files import find_model, model_fingerprint
from rl_compress.text.sentence import Sentence
from rl_compress.training.config import validate
from rl_compress.training.device import CPU, device_of
from rl_compress.training.weights import load_into


@dataclass(frozen=True)
class Fluency:
    """Each [sentences, samples], and zero where no token is kept."""

    words: Tensor  # R_SLM: the geometric mean of the kept tokens' probabilities
    syntax: Tensor  # the same for the tag and label of each token
    seams: Tensor  # how much less likely the kept tokens became than they were in the source, in nats


@dataclass(frozen=True)
class Reading:
    """A confident policy draws the same sample again and again, so there is a row for each distinct compression."""

    ids: TokenIds  # of the sources
    in_source: TokenLogProbs  # [sentences, tokens]
    rows: Tensor  # [sentences, samples]: each sample's row
    owners: Tensor  # [rows]: each row's sentence
    kept: Tensor  # [rows, tokens]
    order: Tensor  # [rows, most kept]: the kept tokens' positions
    present: Tensor  # [rows, most kept]: false after the last of them
    in_output: TokenLogProbs  # [rows, most kept]

    def lost(self, in_source: Tensor, in_output: Tensor) -> Tensor:
        """By how much each kept token's log-probability fell: [rows, most kept]."""
        return (in_source[self.owners].gather(1, self.order) - in_output) * self.present

    def fluency(self) -> Fluency:
        own, lengths = self.in_output, self.kept.sum(1)

        def geometric_mean(values: Tensor) -> Tensor:
            return ((values.sum(1) / lengths.clamp(min=1)).exp() * (lengths > 0))[self.rows]

        seams = self.lost(self.in_source.words, own.words).relu().sum(1)[self.rows]
        return Fluency(geometric_mean(own.words), geometric_mean(own.tags + own.deps), seams)


def evaluator_header(model: SyntaxLM, parser: str) -> dict[str, Any]:
    settings, vocabulary = model.settings.model_dump(mode="json"), model.vocabulary.as_dict()
    return {"role": "evaluator", "network": settings, "vocabulary": vocabulary, "parser": parser}


class Evaluator:
    def __init__(self, model: SyntaxLM, parser: str = "", fingerprint: str = "") -> None:
        self.model = model.eval().requires_grad_(False)
        self.parser = parser
        self.fingerprint = fingerprint

    @classmethod
    def load(cls, run: str | Path, device: torch.device = CPU) -> "Evaluator":
        path, header = find_model(run, "evaluator")
        model = SyntaxLM(validate(LmSettings, header["network"], "network"), Vocabulary(**header["vocabulary"]))
        load_into(model, path)
        return cls(model.to(device), header["parser"], model_fingerprint(path, header))

    @property
    def device(self) -> torch.device:
        return device_of(self.model)

    @torch.no_grad()
    def read(self, sentences: Sequence[Sentence], masks: Tensor) -> Reading:
        """Every sample of every sentence in one pass. `masks` is [sentences, samples, tokens]."""
        count, samples, _ = masks.shape
        same = (masks[:, :, None] == masks[:, None]).all(-1)  # [sentences, samples, samples]
        first = same.byte().argmax(-1) + samples * torch.arange(count, device=masks.device)[:, None]
        distinct, rows = first.unique(return_inverse=True)
        kept, owners = masks.flatten(0, 1)[distinct], distinct // samples
        ids = self.model.vocabulary.encode(sentences, masks.device)
        order, present = _kept_first(kept)
        in_output = self.model(_compacted(ids, owners, order, present))
        return Reading(ids, self.model(ids), rows, owners, kept, order, present, in_output)

    def fluency(self, sentences: Sequence[Sentence], masks: Tensor) -> Fluency:
        return self.read(sentences, masks).fluency()

    @torch.no_grad()
    def token_log_probs(self, sentences: Sequence[Sentence], masks: Tensor) -> TokenLogProbs:
        """For one mask a sentence, [sentences, tokens]. The kept tokens' values come first in each row."""
        ids, owners = (
            self.model.vocabulary.encode(sentences, masks.device),
            torch.arange(len(masks), device=masks.device),
        )
        return self.model(_compacted(ids, owners, *_kept_first(masks)))


def _kept_first(kept: Tensor) -> tuple[Tensor, Tensor]:
    order = (~kept).byte().argsort(dim=1, stable=True)[:, : max(1, int(kept.sum(1).max()))]
    return order, kept.gather(1, order)


def _compacted(ids: TokenIds, owners: Tensor, order: Tensor, present: Tensor) -> TokenIds:
    """Kept tokens keep the tags and labels of the source's parse."""
    columns = ids.words, ids.tags, ids.deps
    return TokenIds(*(torch.where(present, column[owners].gather(1, order), PAD) for column in columns))
