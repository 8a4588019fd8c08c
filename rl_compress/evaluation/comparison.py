"""Scoring systems on one dataset, and setting them side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any

import numpy as np

from rl_compress.data.corpus import Corpus
from rl_compress.evaluation.checker.checker import Checker, Judgement
from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.intervals import Difference, interval_of, mean_interval, paired_difference, resampled
from rl_compress.evaluation.metrics import Scores, length_scores, pooled_f1, reference_scores
from rl_compress.evaluation.outputs import KEEP_ALL, Decoding, SystemOutputs, is_run, system_outputs
from rl_compress.evaluation.reparse import reparse
from rl_compress.text.parser import Parser
from rl_compress.text.sentence import Sentence

TESTED_METRICS = ("f1", "relation_f1", "rougeL", "compression_ratio", "slm", "grammar", "meaning", "fluency")
# Beyond this difference in ratio, grammar and meaning say more about length than about the systems.
LIKE_RATIO = 0.03
_WARNINGS_SHOWN = 8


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


@dataclass(frozen=True)
class Comparison:
    benchmark: Benchmark
    rows: Sequence[Row]
    against: Row | None = None  # the system of the paired tests
    matched_ratio: float | None = None

    @cached_property
    def summaries(self) -> list[dict[str, Any]]:
        return [row.summary(self.against) for row in self.rows]

    @cached_property
    def warnings(self) -> list[str]:
        """Where F1 and the reference-free scores rank two systems in opposite orders, both significantly."""
        found = []
        rows = [row for row in self.rows if row.name != KEEP_ALL] if self.benchmark.references_are_deletions else []
        for winner, loser in permutations(rows, 2):
            like_length = abs(winner.means["compression_ratio"] - loser.means["compression_ratio"]) <= LIKE_RATIO
            for metric in ("grammar", "meaning") if like_length else ("grammar",):
                if winner.means["f1"] <= loser.means["f1"] or winner.means[metric] >= loser.means[metric]:
                    continue
                gain, loss = winner.minus(loser, "f1"), winner.minus(loser, metric)
                if gain.is_significant and loss.is_significant:
                    text = f"{winner.label} beats {loser.label} on F1 ({gain.mean:+.3f})"
                    text += f" but loses on {metric} ({loss.mean:+.3f})"
                    found.append((loss.mean, f"Discrepancy: {text}. Read their outputs before trusting F1."))
        shown = [text for _, text in sorted(found)[:_WARNINGS_SHOWN]]
        return shown + [f"There are {len(found) - len(shown)} smaller discrepancies."] * (len(found) > len(shown))

    @cached_property
    def notes(self) -> list[str]:
        benchmark, notes = self.benchmark, []
        if not benchmark.has_references:
            ratios = [row.means["compression_ratio"] for row in self.rows if row.name != KEEP_ALL]
            matched = f" Models were decoded at ratio {self.matched_ratio:.2f}." if self.matched_ratio else ""
            notes.append(
                f"No references, so no F1. Copying wins on grammar and meaning: compare at like length.{matched}"
            )
            if ratios and max(ratios) - min(ratios) > LIKE_RATIO:
                notes.append(f"Lengths are not matched: ratios run from {min(ratios):.2f} to {max(ratios):.2f}.")
        elif not benchmark.references_are_deletions:
            notes.append("Most references are not deletions of their text, so read ROUGE and not F1.")
        elif benchmark.unaligned:
            notes.append(f"{benchmark.unaligned:,} references are not deletions; their added words count as missed.")
        for summary in self.summaries:
            if summary["not_deletions"]:
                notes.append(
                    f"{summary['system']}: {summary['not_deletions']:,} outputs are not deletions of their text."
                )
        if any(row.runs[0].outputs.is_oracle for row in self.rows):
            notes.append("An oracle reads the reference while it predicts, and cannot compress new text.")
        return notes + self._judge_notes()

    def _judge_notes(self) -> list[str]:
        checker = self.benchmark.checker
        judges = {
            checker.bundled.fingerprint: "the evaluator that the grammar score reads",
            checker.evaluator.fingerprint: "the evaluator behind R_SLM"
            + " and grammar" * (checker.evaluator is checker.bundled),
            "structure": "the tree checks behind intact and grammar",
            "meaning": "the meaning score",
            f"hf:{checker.second_opinion.name if checker.second_opinion else ''}": "the fluency judge",
        }
        names: dict[str, list[str]] = {}
        for row in self.rows:
            outputs = row.runs[0].outputs
            if shared := [text for judge, text in judges.items() if judge in outputs.judges]:
                names.setdefault(f"trained against {'; '.join(shared)}", []).append(row.name)
            if outputs.decoder == "tree":
                names.setdefault("decoded with the guards that also judge intact, grammar and meaning", []).append(
                    row.name
                )
        return [
            f"Not independent: {', '.join(systems)} {'was' if len(systems) == 1 else 'were'} {how}."
            for how, systems in names.items()
        ]


def compare_systems(benchmark: Benchmark, systems: Mapping[str, Sequence[str]], decoding: Decoding) -> Comparison:
    """`systems` gives each name its runs or files, one for each seed.

    With no references and no length asked for, models are decoded at the first system's ratio.
    """

    def outputs_of(source: str) -> SystemOutputs:
        return system_outputs(source, benchmark.corpus, benchmark.examples, decoding)

    request, sources = decoding.request, [source for each in systems.values() for source in each]
    matched = None
    is_free = not request.ratio and not request.has_limit
    if (
        not benchmark.has_references
        and is_free
        and decoding.decoder == "tree"
        and len(systems) > 1
        and any(map(is_run, sources))
    ):
        ratios = length_scores(benchmark.sentences, outputs_of(sources[0]).outputs)["compression_ratio"]
        matched = min(1.0, max(0.05, round(float(ratios.mean()), 2)))
        decoding = replace(decoding, request=replace(request, ratio=matched))
    # All are read before any is scored, so that a bad file is reported at once.
    outputs = {name: [outputs_of(source) for source in each] for name, each in systems.items()}
    rows = [Row(name, [benchmark.score(run) for run in runs]) for name, runs in outputs.items()]
    return Comparison(benchmark, rows, matched_ratio=matched)


def worst_cases(comparison: Comparison, row: Row, count: int) -> dict[str, Any]:
    """The row's lowest-F1 cases (lowest grammar with no references), and how the other systems do on them."""
    metric = "f1" if comparison.benchmark.has_references else "grammar"
    scores = row.runs[0].scores.per_sentence
    worst = [int(index) for index in np.argsort(scores[metric], kind="stable")[:count]]
    cases = [
        {
            "index": index,
            "text": comparison.benchmark.sentences[index].text,
            "references": [reference.text for reference in comparison.benchmark.examples[index].references],
            "compression": row.runs[0].outputs.outputs[index].text,
            metric: float(scores[metric][index]),
            "errors": [error.kind for error in row.runs[0].judgements[index].errors],
        }
        for index in worst
    ]
    others = {}
    for other in comparison.rows:
        if other is not row:
            theirs = other.runs[0].scores.per_sentence
            changes = {"f1": theirs["f1"][worst] - scores["f1"][worst]} if metric == "f1" else {}
            changes["grammar"] = (theirs["grammar"][worst] >= 0.5).astype(int) - (scores["grammar"][worst] >= 0.5)
            others[other.label] = {
                name: {"improves": int((d > 0).sum()), "worsens": int((d < 0).sum())} for name, d in changes.items()
            }
    return {"system": row.name, "ranked_by": metric, "cases": cases, "others": others}
