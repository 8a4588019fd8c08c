"""Profiling a dataset: its lengths, its noise, and what it shares with other splits."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from rl_compress.console import progress
from rl_compress.data.corpus import Corpus, Example
from rl_compress.data.filters import filter_reasons
from rl_compress.data.streaming import chunks
from rl_compress.evaluation.checker.checker import Checker
from rl_compress.evaluation.checker.errors import ERROR_CLASSES, GRAMMAR_CLASSES
from rl_compress.evaluation.reparse import reparse
from rl_compress.evaluation.tables import TextTable
from rl_compress.text.parser import Parser
from rl_compress.text.sentence import Sentence

# A cleaned copy goes without references of these classes. info-miss is found too loosely to delete data by.
CLEANED_CLASSES = frozenset({*GRAMMAR_CLASSES, "p-pron", "mean-change"})
_QUANTILES = {"min": 0, "25%": 0.25, "median": 0.5, "75%": 0.75, "99%": 0.99, "max": 1}
_BATCH = 1000


def sentence_key(sentence: Sentence) -> bytes:
    """Equal for sentences that differ only in case, spacing or punctuation."""
    letters = "".join(char for word in sentence.words for char in word if char.isalnum())
    return hashlib.blake2b((letters or sentence.text).encode(), digest_size=12).digest()


@dataclass
class Audit:
    """Counts grow as `cleaned` is read."""

    corpus: Corpus
    others: Mapping[str, Corpus]
    counts: Counter[str] = field(default_factory=Counter)
    filtered: Counter[str] = field(default_factory=Counter)
    flaws: Counter[str] = field(default_factory=Counter)
    overlap: Counter[str] = field(default_factory=Counter)
    values: dict[str, Counter[float]] = field(default_factory=dict)

    def cleaned(self, checker: Checker, parser: Parser) -> Iterator[list[int] | None]:
        """For each example, the numbers of its sound references; None where a cleaned copy goes without it."""
        other_keys = {name: {sentence_key(each.sentence) for each in other} for name, other in self.others.items()}
        seen: set[bytes] = set()
        with progress("Auditing", len(self.corpus)) as report:
            for batch in chunks(self.corpus, _BATCH):
                for example, flaws in zip(batch, _reference_flaws(batch, checker, parser), strict=True):
                    key = sentence_key(example.sentence)
                    shared = [name for name, keys in other_keys.items() if key in keys]
                    sound = [
                        n for n, r in enumerate(example.references) if r.is_deletion and not flaws[n] & CLEANED_CLASSES
                    ]
                    stays = key not in seen and not shared and bool(sound or not example.references)
                    self._count(example, flaws)
                    self.overlap.update(shared)
                    self.counts.update(duplicates=int(key in seen), cleaned=int(stays))
                    seen.add(key)
                    yield sound if stays else None
                report(self.counts["sentences"])

    def _count(self, example: Example, flaws: Sequence[set[str]]) -> None:
        sentence, reasons = example.sentence, filter_reasons(example)
        kept = [sum(reference.mask) + reference.extra_words for reference in example.references]
        for name, values in {
            "sentence tokens": [len(sentence)],
            "compression tokens": kept,
            "token characters": map(len, sentence.tokens),
            "ratio": [round(size / max(1, len(sentence)), 3) for size in kept],
        }.items():
            self.values.setdefault(name, Counter()).update(values)
        self.counts.update(sentences=1, references=len(kept), unalignable=len(kept) - len(example.deletions))
        self.filtered.update([*reasons, "any"] if reasons else [])
        for kinds in flaws:
            self.flaws.update([*kinds, "any"] if kinds else [])

    def summary(self) -> dict[str, Any]:
        def quantiles(counts: Counter[float]) -> dict[str, float]:
            found = np.quantile(
                list(counts), list(_QUANTILES.values()), weights=list(counts.values()), method="inverted_cdf"
            )
            return dict(zip(_QUANTILES, map(float, found), strict=True))

        return {
            **{name: self.counts[name] for name in ("sentences", "references", "unalignable", "duplicates", "cleaned")},
            "distributions": {name: quantiles(counts) for name, counts in self.values.items() if counts},
            "filtered": {"any": 0} | dict(self.filtered.most_common()),
            "overlap": {name: self.overlap[name] for name in self.others},
            "flawed_references": {name: self.flaws[name] for name in ("any", *ERROR_CLASSES)},
        }

    def tables(self) -> list[TextTable]:
        summary = self.summary()

        def shares(counts: Mapping[str, int], total: str) -> list[list[str]]:
            return [[name, f"{count:,}", f"{count / max(1, summary[total]):.1%}"] for name, count in counts.items()]

        sentences = {f"Puzikov's filter removes: {reason}": count for reason, count in summary["filtered"].items()}
        sentences["duplicates"] = summary["duplicates"]
        sentences |= {f"also in {name}": count for name, count in summary["overlap"].items()}
        sentences["left after cleaning"] = summary["cleaned"]
        spreads = [
            [name, *(f"{value:g}" for value in each.values())] for name, each in summary["distributions"].items()
        ]
        tables = [
            TextTable("Distributions", ["", *_QUANTILES], spreads),
            TextTable(f"Of {summary['sentences']:,} sentences", ["", "count", "share"], shares(sentences, "sentences")),
        ]
        if summary["references"]:
            flaws = {"unalignable": summary["unalignable"]}
            flaws |= {f"flawed: {kind}": count for kind, count in summary["flawed_references"].items()}
            title = f"Of {summary['references']:,} references (flaws are found automatically)"
            tables.append(TextTable(title, ["", "count", "share"], shares(flaws, "references")))
        return tables


def _reference_flaws(examples: Sequence[Example], checker: Checker, parser: Parser) -> list[list[set[str]]]:
    sources = [example.sentence for example in examples for _ in example.references]
    references = [reference for example in examples for reference in example.references]
    judgements = iter(checker.judge(sources, references, reparse(parser, sources, references)) if sources else ())
    return [[{error.kind for error in next(judgements).errors} for _ in example.references] for example in examples]


def cleaned_record(example: Example, sound: Sequence[int], has_own_tokens: bool) -> dict[str, Any]:
    """In the fields that every command reads."""
    record: dict[str, Any] = {"id": example.id} if example.id else {}
    record["text"] = example.sentence.text
    references = [example.references[number] for number in sound]
    if has_own_tokens:
        record["tokens"] = example.sentence.tokens
        labels = [list(map(int, reference.mask)) for reference in references]
        if labels:
            record["labels"] = labels[0] if len(labels) == 1 else labels
    elif len(references) == 1:
        record["compression"] = references[0].text
    elif references:
        record["summaries"] = [reference.text for reference in references]
    return record
