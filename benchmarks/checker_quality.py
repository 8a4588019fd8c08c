"""How well `rlc score` agrees with the judgements of Puzikov (2021). Nothing was fitted on them.

python benchmarks/checker_quality.py JUDGED.jsonl
"""

import json
import sys
from pathlib import Path

import numpy as np

from rl_compress.auc import roc_auc
from rl_compress.evaluation.checker.checker import Checker
from rl_compress.evaluation.intervals import interval_of, resampled
from rl_compress.evaluation.reparse import reparse
from rl_compress.evaluation.report import interval_cell
from rl_compress.evaluation.tables import TextTable
from rl_compress.text.align import align
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser

CODES = {
    "finish": "G1-finish",
    "stitch": "G1-stitch",
    "rd-pron": "G1-pron",
    "verb-miss": "G1-verb_miss",
    "p-pron": "I1-pron",
    "info-miss": "I1-info_miss",
    "mean-change": "I1-mean_change",
}


def main(path: Path) -> None:
    rows = [row for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()) if "grammar_code" in row]
    parser = Parser(find_parser())
    sources = parser.parse([row["text"] for row in rows])
    outputs = [align(source, row["compression"]) for source, row in zip(sources, rows, strict=True)]
    judgements = Checker().judge(sources, outputs, reparse(parser, sources, outputs))
    labels, systems = np.array([row["grammatical"] for row in rows], float), np.array([row["system"] for row in rows])
    grammar, slm = np.array([[each.grammar, each.slm] for each in judgements]).T

    table = []
    for name, chosen in {
        "both": systems != "",
        **{system: systems == system for system in sorted(set(systems))},
    }.items():
        cells = [
            interval_cell(
                float(roc_auc(scores[chosen], labels[chosen])),
                interval_of(resampled(roc_auc, scores[chosen], labels[chosen])),
                digits=2,
            )
            for scores in (grammar, slm)
        ]
        brier = np.mean((grammar[chosen] - labels[chosen]) ** 2)
        table.append(
            [
                name,
                str(chosen.sum()),
                *cells,
                f"{brier:.2f}",
                f"{grammar[chosen].mean():.2f}",
                f"{labels[chosen].mean():.2f}",
            ]
        )
    print(
        TextTable(
            "",
            [
                "outputs of",
                "count",
                "AUC of grammar",
                "AUC of R_SLM",
                "Brier score",
                "mean grammar",
                "share grammatical",
            ],
            table,
        ).render("markdown")
    )

    table = []
    for kind, code in CODES.items():
        found = np.array([any(error.kind == kind for error in each.errors) for each in judgements])
        true = np.array([_has_code(row, code) for row in rows])
        hits = (found & true).sum()
        table.append(
            [
                kind,
                f"{hits / found.sum():.2f}" if found.any() else "n/a",
                f"{hits / true.sum():.2f}" if true.any() else "n/a",
                str(true.sum()),
                str(found.sum()),
            ]
        )
    print(TextTable("", ["class", "precision", "recall", "support", "found"], table).render("markdown"))


def _has_code(row: dict[str, str], code: str) -> bool:
    """A row's codes share their prefix, as in G1-stitch,finish."""
    prefix, _, name = code.partition("-")
    group, _, names = row["grammar_code" if prefix == "G1" else "information_code"].partition("-")
    return group == prefix and name in names.split(",")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
