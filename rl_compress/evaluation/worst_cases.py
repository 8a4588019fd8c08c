"""A system's worst outputs, and how the other systems do on the same sentences."""

from typing import Any

import numpy as np

from rl_compress.evaluation.comparison import Comparison
from rl_compress.evaluation.scoring import Row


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
