"""The charts of the report."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.comparison import Comparison
from rl_compress.evaluation.report import LABELS
from rl_compress.training.curves import read_metrics

_CURVES = {
    "rollout/objective": "Objective",
    "rollout/reward": "Raw reward",
    "rewards/seams/mean": "Seams (fewer is better)",
    "rewards/slm/mean": "R_SLM",
    "rollout/ratio": "Ratio",
    "eval/f1": "Held-out F1",
}


def _literal(name: str) -> str:
    """Matplotlib reads $...$ as mathematics, and hides a label that starts with an underscore."""
    return "\u200b" * name.startswith("_") + name.replace("$", r"\$")


def _colour(number: int) -> tuple[float, ...]:
    return colormaps["tab20"](2 * number % 20 + number // 10 % 2)


def trade_off_figure(comparison: Comparison) -> Figure:
    across = "f1" if comparison.benchmark.references_are_deletions else "meaning"
    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    for number, (row, summary) in enumerate(zip(comparison.rows, comparison.summaries, strict=True)):
        x, y = (np.abs(np.array(summary["intervals"][name]) - summary[name])[:, None] for name in (across, "grammar"))
        axes.errorbar(summary[across], summary["grammar"], y, x, "o", color=_colour(number), label=_literal(row.label))
    axes.set(xlabel=LABELS[across], ylabel="grammar", title=f"{LABELS[across]} against grammar")
    figure.legend(loc="outside right upper", fontsize=8, frameon=False)
    return figure


def error_figure(comparison: Comparison) -> Figure:
    figure = Figure(figsize=(5.6, 3.6), layout="constrained")
    axes = figure.subplots()
    places, width = np.arange(len(ERROR_CLASSES)), 0.8 / len(comparison.rows)
    for number, row in enumerate(comparison.rows):
        shares = [100 * share for share in row.error_shares.values()]
        axes.bar(places - 0.4 + (number + 0.5) * width, shares, width, color=_colour(number))
    axes.set_xticks(places, ERROR_CLASSES, fontsize=8)
    axes.set(ylabel="% of outputs", title="Errors by class, found automatically")
    return figure


def reward_figure(runs: Mapping[str, Path]) -> Figure | None:
    """None where no run was trained with REINFORCE."""
    logs = {name: read_metrics(folder) for name, folder in runs.items()}
    logs = {name: rows for name, rows in logs.items() if any("rollout/reward" in row for row in rows)}
    shown = [tag for tag in _CURVES if any(tag in row for rows in logs.values() for row in rows)]
    if all(any("rollout/objective" in row for row in rows) for rows in logs.values()):
        shown = [tag for tag in shown if tag != "rollout/reward"]
    if not shown:
        return None
    figure = Figure(figsize=(11.2, 2.9), layout="constrained")
    for axes, tag in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
        for name, rows in logs.items():
            points = [(row["step"], row[tag]) for row in rows if tag in row]
            label = _literal(name) if tag == shown[0] else None
            axes.plot([step for step, _ in points], [value for _, value in points], label=label)
        axes.set_title(_CURVES[tag], fontsize=10)
        axes.set(xlabel="step")
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    return figure
