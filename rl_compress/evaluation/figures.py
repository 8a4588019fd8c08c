"""The charts of the report."""

from collections.abc import Mapping, Sequence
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


def reward_figures(runs: Mapping[str, Sequence[Path]]) -> list[Figure]:
    """One for each system that was trained by RL, as their objectives need not be alike. Its seeds make a band."""
    figures = []
    for number, (name, folders) in enumerate(runs.items()):
        logs = [rows for rows in map(read_metrics, folders) if any("rollout/reward" in row for row in rows)]
        shown = [tag for tag in _CURVES if logs and all(any(tag in row for row in rows) for rows in logs)]
        shown = [tag for tag in shown if tag != "rollout/reward" or "rollout/objective" not in shown]
        if shown:
            figures.append(figure := Figure(figsize=(11.2, 2.5), layout="constrained"))
            figure.suptitle(_literal(name) + f" (mean and range of {len(logs)} seeds)" * (len(logs) > 1), fontsize=11)
            for axes, tag in zip(figure.subplots(1, len(shown), squeeze=False)[0], shown, strict=True):
                seeds = [{row["step"]: row[tag] for row in rows if tag in row} for rows in logs]
                steps = sorted(set(seeds[0]).intersection(*seeds))
                values = np.array([[seed[step] for step in steps] for seed in seeds])
                axes.plot(steps, values.mean(0), color=_colour(number))
                axes.fill_between(steps, values.min(0), values.max(0), color=_colour(number), alpha=0.25, linewidth=0)
                axes.set_title(_CURVES[tag], fontsize=10)
                axes.set(xlabel="step")
    return figures
