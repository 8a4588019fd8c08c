"""Scoring a system's outputs on one dataset."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rl_compress.data.corpus import Corpus
from rl_compress.evaluation.checker.checker import Checker, Judgement
from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.intervals import Difference, interval_of, mean_interval, paired_difference, resampled
from rl_compress.evaluation.metrics import Scores, length_scores, pooled_f1, reference_scores
from rl_compress.evaluation.outputs import SystemOutputs
from rl_compress.evaluation.reparse import reparse
from rl_compress.text.parser import Parser
from rl_compress.text.sentence import Sentence

TESTED_METRICS = ("f1", "relation_f1", "rougeL", "compression_ratio", "slm", "grammar", "meaning", "judge", "fluency")


@dataclass(frozen=True)
class ScoredRun:
    outputs: SystemOutputs
    scores: Scores
    judgements: Sequence[Judgement]


class Benchmark:
    """A dataset with the tools that score outputs for it."""

    def __init__(self, corpus: Corpus, parser: Parser, checker: Checker) -> None:
        self.corpus, self.checker, self._parser = corpus, checker, parser
        self.examples = list(corpus)
        self.sentences = [example.sentence for example in self.examples]
        self.has_references = bool(corpus.reference_counts.any())
        self.unaligned = int(corpus.reference_counts.sum() - corpus.deletion_counts.sum())
        self.references_are_deletions = self.has_references and self.unaligned < corpus.reference_counts.sum() / 2

    @cached_property
    def _parsed_references(self) -> list[list[Sentence]]:
        pairs = [(example.sentence, reference) for example in self.examples for reference in example.references]
        parsed = iter(reparse(self._parser, *zip(*pairs, strict=True)))
        return [[next(parsed) for _ in example.references] for example in self.examples]

    def score(self, outputs: SystemOutputs) -> ScoredRun:
        parsed = reparse(self._parser, self.sentences, outputs.outputs)
        scores = Scores()
        if self.has_references:
            scores = reference_scores(self.examples, outputs.outputs, parsed, self._parsed_references)
        scores.per_sentence |= length_scores(self.sentences, outputs.outputs)
        judgements = self.checker.judge(self.sentences, outputs.outputs, parsed)
        for name in ("slm", "grammar", "meaning", "intact", *(["fluency"] if self.checker.second_opinion else [])):
            scores.per_sentence[name] = np.array([getattr(judgement, name) for judgement in judgements], dtype=float)
        if self.checker.reward_model:  # an output that is not a deletion is not an acceptable deletion
            scores.per_sentence["judge"] = np.array([judgement.judge or 0.0 for judgement in judgements])
        return ScoredRun(outputs, scores, judgements)


@dataclass(frozen=True)
class Row:
    """One system, with a run for each seed. A sentence's score is its mean over them."""

    name: str
    runs: Sequence[ScoredRun]

    @property
    def label(self) -> str:
        return self.name + " (oracle)" * self.runs[0].outputs.is_oracle

    @cached_property
    def scores(self) -> Scores:
        first = self.runs[0].scores
        return Scores(
            {name: np.mean([run.scores.per_sentence[name] for run in self.runs], 0) for name in first.per_sentence},
            {name: np.mean([run.scores.pooled[name] for run in self.runs], 0) for name in first.pooled},
        )

    @cached_property
    def means(self) -> dict[str, float]:
        return self.scores.means()

    @cached_property
    def error_shares(self) -> dict[str, float]:
        found = [{error.kind for error in judgement.errors} for run in self.runs for judgement in run.judgements]
        return {kind: sum(kind in kinds for kinds in found) / len(found) for kind in ERROR_CLASSES}

    def minus(self, other: "Row", metric: str) -> Difference:
        return paired_difference(self.scores.per_sentence[metric], other.scores.per_sentence[metric])

    def summary(self, against: "Row | None" = None) -> dict[str, Any]:
        intervals = {name: mean_interval(values) for name, values in self.scores.per_sentence.items()}
        intervals |= {name: interval_of(resampled(pooled_f1, *parts.T)) for name, parts in self.scores.pooled.items()}
        outputs = self.runs[0].outputs
        summary: dict[str, Any] = {"system": self.name, **dict.fromkeys(("f1", "f1_micro")), **self.means}
        summary |= {"sentences": len(outputs.outputs), "seeds": len(self.runs), "decoder": outputs.decoder}
        summary |= {
            "oracle": outputs.is_oracle,
            "not_deletions": sum(not output.is_deletion for output in outputs.outputs),
        }
        summary |= {"intervals": intervals, "errors": self.error_shares}
        if len(self.runs) > 1:
            by_seed = [run.scores.means() for run in self.runs]
            summary["seed_deviations"] = {
                name: float(np.std([each[name] for each in by_seed], ddof=1)) for name in self.means
            }
        elif len(self.runs[0].scores.per_reference) > 1:
            summary["per_reference"] = self.runs[0].scores.per_reference
        if against and against is not self:
            summary["differences"] = {
                name: vars(self.minus(against, name)) for name in TESTED_METRICS if name in self.means
            }
        return summary
