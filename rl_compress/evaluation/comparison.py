"""Systems side by side, with the warnings and notes that their scores need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any

from rl_compress.evaluation.metrics import length_scores
from rl_compress.evaluation.outputs import KEEP_ALL, Decoding, SystemOutputs, is_run, system_outputs
from rl_compress.evaluation.scoring import Benchmark, Row

# Beyond this difference in ratio, grammar and meaning say more about length than about the systems.
LIKE_RATIO = 0.03
_WARNINGS_SHOWN = 8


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
            checker.reward_model.fingerprint if checker.reward_model else "": "the judge",
            "structure": "the tree checks behind intact and grammar",
            "meaning": "the meaning score",
            f"hf:{checker.second_opinion.name if checker.second_opinion else ''}": "the fluency judge",
        }
        names: dict[str, list[str]] = {}
        for row in self.rows:
            outputs = row.runs[0].outputs
            if shared := [text for judge, text in judges.items() if judge in outputs.judges]:
                names.setdefault(f"trained against {'; '.join(shared)}", []).append(row.name)
            if judged := {"tree": "intact, grammar and meaning", "chain": "meaning"}.get(outputs.decoder or ""):
                names.setdefault(f"decoded with the rules that also judge {judged}", []).append(row.name)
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
    can_match = decoding.decoder != "threshold" and len(systems) > 1 and any(map(is_run, sources))
    if can_match and request.is_free and not benchmark.has_references:
        ratios = length_scores(benchmark.sentences, outputs_of(sources[0]).outputs)["compression_ratio"]
        matched = min(1.0, max(0.05, round(float(ratios.mean()), 2)))
        decoding = replace(decoding, request=replace(request, ratio=matched))
    # All are read before any is scored, so that a bad file is reported at once.
    outputs = {name: [outputs_of(source) for source in each] for name, each in systems.items()}
    rows = [Row(name, [benchmark.score(run) for run in runs]) for name, runs in outputs.items()]
    return Comparison(benchmark, rows, matched_ratio=matched)
