"""A comparison as one self-contained page."""

import io
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np
from jinja2 import Environment
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure

from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.comparison import Comparison
from rl_compress.evaluation.figures import error_figure, reward_figures, trade_off_figure
from rl_compress.evaluation.report import shown_metrics, text_tables
from rl_compress.text.align import Aligned

_COLUMNS = {"f1": "F1", "grammar": "Grammar", "meaning": "Meaning", "compression_ratio": "Ratio"}


def html_report(comparison: Comparison, dataset: str, published: bool = False) -> str:
    runs = {row.name: [run.outputs.run for run in row.runs if run.outputs.run] for row in comparison.rows}
    figures = [trade_off_figure(comparison), error_figure(comparison), *reward_figures(runs)]
    template = (files("rl_compress.evaluation") / "report.html").read_text(encoding="utf-8")
    return (
        Environment(autoescape=True)
        .from_string(template)
        .render(
            dataset=dataset,
            comparison=comparison,
            tables=text_tables(comparison, published),
            figures=[_inline(figure) for figure in figures],
            error_classes=ERROR_CLASSES,
            data=_browser_data(comparison),
            columns={name: title for name, title in _COLUMNS.items() if _is_measured(comparison, name)},
        )
    )


def _is_measured(comparison: Comparison, name: str) -> bool:
    scores = (row.runs[0].scores.per_sentence.get(name, [np.nan]) for row in comparison.rows)
    return name in shown_metrics(comparison) and not all(np.isnan(each).all() for each in scores)


def _inline(figure: Figure) -> Markup:
    buffer = io.StringIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "rl-compress"}):
        figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    return Markup(buffer.getvalue()[buffer.getvalue().index("<svg") :])


def _browser_data(comparison: Comparison) -> dict[str, Any]:
    """Each sentence's tokens once, and a string of 0 and 1 for each output. The page builds only the rows on show."""

    def encoded(output: Aligned) -> str | list[str]:
        return "".join("01"[keep] for keep in output.mask) if output.is_deletion else [output.text]

    def rounded(values: Sequence[float] | np.ndarray) -> list[float | None]:
        return [None if np.isnan(value) else round(float(value), 3) for value in values]

    benchmark = comparison.benchmark
    systems = []
    for row in comparison.rows:
        run = row.runs[0]
        scores = run.scores.per_sentence
        systems.append(
            {
                "name": row.label,
                "outputs": [encoded(output) for output in run.outputs.outputs],
                "errors": [[error.kind for error in judgement.errors] for judgement in run.judgements],
            }
            | {name: rounded(scores[name]) for name in _COLUMNS if name in scores}
        )
    return {
        "tokens": [
            [" " * (not s.is_glued(i) and i > 0) + token for i, token in enumerate(s.tokens)]
            for s in benchmark.sentences
        ],
        "references": [[reference.text for reference in example.references] for example in benchmark.examples],
        "systems": systems,
    }
