"""Agreement with references, and length."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import numpy as np

from rl_compress.data.corpus import Example
from rl_compress.text.align import Aligned
from rl_compress.text.overlap import Overlap, count_overlap, position_overlap
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import is_word

ROUGE = ("rouge1", "rouge2", "rougeL")


@dataclass
class Scores:
    """A sentence with several references has the mean over them; one with none has NaN."""

    per_sentence: dict[str, np.ndarray] = field(default_factory=dict)  # each [sentences]
    pooled: dict[str, np.ndarray] = field(default_factory=dict)  # each [sentences, 2]: F1's numerator and denominator
    per_reference: list[dict[str, float]] = field(default_factory=list)

    def means(self) -> dict[str, float]:
        means = {name: float(np.nanmean(values)) for name, values in self.per_sentence.items()}
        return means | {name: float(pooled_f1(*parts.T)) for name, parts in self.pooled.items()}


def pooled_f1(numerators: np.ndarray, denominators: np.ndarray, axis: int = -1) -> np.ndarray:
    return numerators.sum(axis) / np.maximum(denominators.sum(axis), 1e-9)


def length_scores(sources: Sequence[Sentence], outputs: Sequence[Aligned]) -> dict[str, np.ndarray]:
    tokens, characters = [], []
    for source, output in zip(sources, outputs, strict=True):
        text = rebuild(source, output.mask).text if output.is_deletion else output.text
        tokens.append((sum(output.mask) + output.extra_words) / max(1, len(source)))
        characters.append(len(_composed(text)) / len(_composed(source.text.strip())))
    return {"compression_ratio": np.array(tokens), "character_ratio": np.array(characters)}


def _composed(text: str) -> str:
    """A letter and its combining accent as one character."""
    return unicodedata.normalize("NFC", text)


def overlaps(sentence: Sentence, output: Aligned, reference: Aligned) -> tuple[Overlap, Overlap]:
    """By position and by token counts. Words that no mask can express count against both sides."""

    def kept(compression: Aligned) -> list[str]:
        return [token for token, keep in zip(sentence.tokens, compression.mask, strict=True) if keep]

    def with_extra(overlap: Overlap) -> Overlap:
        return Overlap(overlap.shared, overlap.predicted + output.extra_words, overlap.expected + reference.extra_words)

    by_counts = count_overlap(kept(output), kept(reference))
    return with_extra(position_overlap(output.mask, reference.mask)), with_extra(by_counts)


def relations(sentence: Sentence) -> list[tuple[str, str, str]]:
    """Head, label and dependent."""
    words = sentence.words
    return [
        ("" if head == NO_HEAD else words[head], sentence.deps[index], words[index])
        for index, head in enumerate(sentence.heads)
        if is_word(sentence, index)
    ]


@cache
def _rouge_scorer() -> Any:
    from rouge_score import rouge_scorer, tokenizers

    tokenizer = tokenizers.DefaultTokenizer(use_stemmer=True)
    tokenizer._stemmer.stem = cache(tokenizer._stemmer.stem)  # stemming is most of ROUGE's cost
    return rouge_scorer.RougeScorer(ROUGE, tokenizer=tokenizer)


def reference_scores(
    examples: Sequence[Example],
    outputs: Sequence[Aligned],
    parsed_outputs: Sequence[Sentence] | None = None,
    parsed_references: Sequence[Sequence[Sentence]] | None = None,
) -> Scores:
    """With both parses, relation F1 too."""
    shape = len(examples), max(len(example.references) for example in examples)
    values: dict[str, np.ndarray] = {}  # each [sentences, references]
    parts = {name: np.zeros((*shape, 2)) for name in ("f1_position_micro", "f1_micro")}
    for row, (example, output) in enumerate(zip(examples, outputs, strict=True)):
        for column, reference in enumerate(example.references):
            by_position, by_counts = overlaps(example.sentence, output, reference)
            found = {"f1": by_position.f1, "f1_counts": by_counts.f1}
            for name, overlap in zip(parts, (by_position, by_counts), strict=True):
                parts[name][row, column] = 2 * overlap.shared, overlap.predicted + overlap.expected
            if parsed_outputs and parsed_references:
                found["relation_f1"] = count_overlap(
                    relations(parsed_outputs[row]), relations(parsed_references[row][column])
                ).f1
            for name, score in _rouge_scorer().score(_composed(reference.text), _composed(output.text)).items():
                found |= {name: score.fmeasure, f"{name}_recall": score.recall}
            for name, value in found.items():
                if name not in values:
                    values[name] = np.full(shape, np.nan)
                values[name][row, column] = value

    counts = np.array([len(example.references) or np.nan for example in examples])
    return Scores(
        {name: np.nansum(table, 1) / counts for name, table in values.items()},
        {name: table.sum(1) / np.nan_to_num(counts, nan=1)[:, None] for name, table in parts.items()},
        [
            Scores({n: t[:, column] for n, t in values.items()}, {n: t[:, column] for n, t in parts.items()}).means()
            for column in range(shape[1])
        ],
    )
