"""A trained language model as the judge of compressions."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rl_compress.data.vocabulary import PAD, TokenIds, Vocabulary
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
    def fluency(self, sentences: Sequence[Sentence], masks: Tensor) -> Fluency:
        """Score every sample of every sentence in one pass. `masks` is [sentences, samples, tokens]."""
        count, samples, _ = masks.shape
        # A confident policy draws the same sample again and again; only the first of each is scored.
        same = (masks[:, :, None] == masks[:, None]).all(-1)  # [sentences, samples, samples]
        first = same.byte().argmax(-1) + samples * torch.arange(count, device=masks.device)[:, None]
        distinct, copies = first.flatten().unique(return_inverse=True)
        kept = masks.flatten(0, 1)[distinct]
        log_probs = self._kept_log_probs(sentences, distinct // samples, kept)
        lengths = kept.sum(1)

        def geometric_mean(values: Tensor) -> Tensor:
            mean = (values.sum(1) / lengths.clamp(min=1)).exp() * (lengths > 0)
            return mean[copies].view(count, samples)

        in_source = self.model(self.model.vocabulary.encode(sentences, masks.device)).words[distinct // samples]
        order, present = _kept_first(kept)
        seams = ((in_source.gather(1, order) - log_probs.words).relu() * present).sum(1)[copies].view(count, samples)
        return Fluency(geometric_mean(log_probs.words), geometric_mean(log_probs.tags + log_probs.deps), seams)

    @torch.no_grad()
    def token_log_probs(self, sentences: Sequence[Sentence], masks: Tensor) -> TokenLogProbs:
        """For one mask a sentence, [sentences, tokens]. The kept tokens' values come first in each row."""
        return self._kept_log_probs(sentences, torch.arange(len(sentences), device=masks.device), masks)

    def _kept_log_probs(self, sentences: Sequence[Sentence], owners: Tensor, kept: Tensor) -> TokenLogProbs:
        """Row r is sentence owners[r] with its kept tokens moved to the front. They keep the source's tags."""
        ids = self.model.vocabulary.encode(sentences, kept.device)
        order, present = _kept_first(kept)

        def compact(values: Tensor) -> Tensor:
            return torch.where(present, values[owners].gather(1, order), PAD)

        return self.model(TokenIds(compact(ids.words), compact(ids.tags), compact(ids.deps)))


def _kept_first(kept: Tensor) -> tuple[Tensor, Tensor]:
    """For masks, [rows, tokens]: the kept tokens' positions, and where those end. Each [rows, most kept]."""
    order = (~kept).byte().argsort(dim=1, stable=True)[:, : max(1, int(kept.sum(1).max()))]
    return order, kept.gather(1, order)
