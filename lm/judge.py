"""The judge: a model of whether a reader would accept a compression."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from rl_compress.data.judgements import MARKS
from rl_compress.data.padding import pad
from rl_compress.english.rules.gather import needs_of
from rl_compress.english.rules.needs import Need
from rl_compress.english.word_lists import word_lists
from rl_compress.lm.evaluator import Evaluator, Reading
from rl_compress.lm.recurrent import TwoWayRecurrent, gather_tokens, head_positions
from rl_compress.lm.word_encoder import SMALL_ENCODER, EncoderSettings, WordEncoder
from rl_compress.models.files import bundled_name, find_model, model_fingerprint
from rl_compress.text.sentence import Sentence
from rl_compress.training.config import validate
from rl_compress.training.device import CPU
from rl_compress.training.randomness import SentenceDropout
from rl_compress.training.weights import load_into

_LABEL_SIZE, _SURPRISES = 24, 7


class JudgeSettings(EncoderSettings):
    encoder: str = SMALL_ENCODER  # "" for a judge that needs no download
    encoder_layers: list[PositiveInt] = [2, 4]
    source_size: PositiveInt = 96  # each direction, of the layer that reads a source once
    mask_size: PositiveInt = 48  # each direction, of the two that read each compression
    dropout: float = Field(default=0.25, ge=0, lt=1)


class Judge(nn.Module):
    """It encodes a source once. For each mask, one small BiLSTM then reads all the words, with what was kept and which
    rules broke, and another the kept words, with their seams under the bundled evaluator.

    `assets` name that evaluator by its fingerprint, list the rules in the order of their embeddings, and describe the
    pretrained encoder.
    """

    calibration: Tensor  # scale and shift of the logit for "acceptable"

    def __init__(self, settings: JudgeSettings, assets: dict[str, Any], device: torch.device = CPU) -> None:
        super().__init__()
        self.settings, self.assets, self.fingerprint = settings, assets, ""
        self.evaluator = Evaluator.load(bundled_name(assets["evaluator"], "evaluator"), device)
        self.word_encoder = WordEncoder(settings, assets) if settings.encoder else None
        self._rule_ids = {name: number for number, name in enumerate(assets["rules"], 1)}
        model, source, mask = self.evaluator.model, 2 * settings.source_size, 2 * settings.mask_size
        contexts = model.mix.in_features
        frozen_width = contexts + model.settings.word_size
        if self.word_encoder:
            self.word_encoder.fetch_frozen()
            frozen_width += self.word_encoder.width

        self.dropout = SentenceDropout(settings.dropout)
        self.from_frozen = nn.Linear(frozen_width, source)
        self.tags = nn.Embedding(len(model.vocabulary.tags), _LABEL_SIZE)
        self.deps = nn.Embedding(len(model.vocabulary.deps), _LABEL_SIZE)
        self.source = TwoWayRecurrent("lstm", source + 2 * _LABEL_SIZE + 1, settings.source_size)
        self.from_heads = nn.Linear(2 * source, source)
        self.by_fate = nn.Linear(source, 4 * mask)  # deleted or kept, under a head that is deleted or kept
        self.to_head = nn.Linear(source, mask)  # what a word that has lost this dependent is told
        # For the word that needs and the one that is missing; by rule, and by whether the need is soft.
        self.broken_rules = nn.Embedding(2 * len(self._rule_ids) + 2, 2 * mask, padding_idx=0)
        nn.init.normal_(self.broken_rules.weight[1:], std=0.1)
        self.all_words = TwoWayRecurrent("lstm", mask, settings.mask_size)
        self.from_output = nn.Linear(contexts + _SURPRISES, mask)
        self.kept_words = TwoWayRecurrent("lstm", 2 * mask, settings.mask_size)
        self.output = nn.Sequential(nn.Linear(4 * mask + 2, mask), nn.GELU(), nn.Linear(mask, len(MARKS) + 1))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))
        self.to(device)

    @classmethod
    def load(cls, run: str | Path, device: torch.device = CPU) -> "Judge":
        path, header = find_model(run, "judge")
        judge = cls(validate(JudgeSettings, header["network"], "network"), header["assets"], device)
        load_into(judge, path)
        judge.fingerprint = model_fingerprint(path, header)
        return judge.eval()

    @torch.no_grad()
    def acceptable(self, sentences: Sequence[Sentence], reading: Reading) -> Tensor:
        """The calibrated chance, [sentences, samples]. `reading` is by `self.evaluator`."""
        scale, shift = self.calibration
        return (scale * self(sentences, reading)[..., -1] + shift).sigmoid()

    def forward(self, sentences: Sequence[Sentence], reading: Reading) -> Tensor:
        """Logits for each of MARKS, and for all of them together: [sentences, samples, marks + 1]."""
        kept, owners = reading.kept, reading.owners
        heads = head_positions(sentences, kept.device)
        states, in_source = self._source_states(sentences, reading, heads), reading.ids.present[owners]
        heads = heads[owners]  # from here on, tensors have a row for each distinct compression
        head_kept = kept.gather(1, heads)
        tokens = kept.shape[1] * owners[:, None] + torch.arange(kept.shape[1], device=kept.device)
        by_fate = self.by_fate(states).view(4 * reading.ids.words.numel(), -1)
        words = nn.functional.embedding(4 * tokens + 2 * kept + head_kept, by_fate)
        lost = self.to_head(states).index_select(0, owners) * (head_kept & ~kept & in_source)[..., None]
        words = words.scatter_add(1, heads[..., None].expand_as(lost), lost)
        words = self.all_words(words + self._broken(sentences, reading).to(words.dtype), in_source.sum(1))

        outputs = torch.cat([gather_tokens(words, reading.order), self.from_output(_surprises(reading))], -1)
        outputs = self.kept_words(outputs, reading.present.sum(1))
        share = kept.sum(1, keepdim=True) / in_source.sum(1, keepdim=True)
        summary = [_pooled(words, in_source), _pooled(outputs, reading.present), share, (share == 1).float()]
        return self.output(torch.cat(summary, -1)).float()[reading.rows]

    def _source_states(self, sentences: Sequence[Sentence], reading: Reading, heads: Tensor) -> Tensor:
        """[sentences, tokens, 2 * source_size]"""
        ids = reading.ids
        frozen = [reading.in_source.contexts, self.evaluator.model.words(ids.words)]
        frozen += [self.word_encoder(sentences, heads.device)] if self.word_encoder else []
        frozen = [nn.functional.layer_norm(part.float(), part.shape[-1:]) for part in frozen]
        inputs = nn.functional.gelu(self.from_frozen(self.dropout(torch.cat(frozen, -1))))
        inputs = torch.cat(
            [inputs, self.tags(ids.tags), self.deps(ids.deps), reading.in_source.words[..., None] / 5], -1
        )
        states = self.source(self.dropout(inputs), ids.present.sum(1))
        return self.dropout(states + self.from_heads(torch.cat([states, gather_tokens(states, heads)], -1)).relu())

    def _broken(self, sentences: Sequence[Sentence], reading: Reading) -> Tensor:
        """For each token, the embeddings of the broken rules that it has a part in: [rows, tokens, 2 * mask_size]."""
        kept, found = reading.kept, list(map(_needs_by_sentence, sentences))
        words = pad([[need.word for need in needs] for needs in found], kept.device)[reading.owners]
        needed = pad([[need.needed for need in needs] for needs in found], kept.device)[reading.owners]
        rules = pad([[2 * self._rule_ids.get(n.rule.name, 0) + n.soft for n in needs] for needs in found], kept.device)
        rows, columns = (kept.gather(1, words) & ~kept.gather(1, needed)).nonzero(as_tuple=True)
        for_word, for_needed = self.broken_rules(rules[reading.owners[rows], columns]).chunk(2, -1)
        places = torch.cat([words[rows, columns], needed[rows, columns]]) + kept.shape[1] * rows.repeat(2)
        total = for_word.new_zeros(kept.numel(), for_word.shape[-1])
        return total.index_add(0, places, torch.cat([for_word, for_needed])).view(*kept.shape, -1)


def _needs_by_sentence(record: Sentence) -> list[Need]:
    return [
        need._replace(word=tokens.start + need.word, needed=tokens.start + need.needed)
        for tokens in record.tree_ranges()
        for need in needs_of(record.part(tokens), word_lists())
    ]


def _surprises(reading: Reading) -> Tensor:
    """What the evaluator makes of each kept token: [rows, most kept, contexts + _SURPRISES]."""
    source, output, order = reading.in_source, reading.in_output, reading.order
    pairs = (source.words, output.words), (source.tags, output.tags), (source.deps, output.deps)
    after_gap = order.diff(dim=1, prepend=torch.full_like(order[:, :1], -1)) > 1
    numbers = [*(reading.lost(*pair) / 2 for pair in pairs), *(own / 4 for _, own in pairs), after_gap.float()]
    return torch.cat([output.contexts.float(), torch.stack(numbers, -1)], -1)


def _pooled(states: Tensor, present: Tensor) -> Tensor:
    """The maximum and the mean over a row's tokens. A recurrent state lies between -1 and 1."""
    present = present[..., None]
    mean = (states * present).sum(1) / present.sum(1).clamp(min=1)
    return torch.cat([states.masked_fill(~present, -1).amax(1), mean], -1)
