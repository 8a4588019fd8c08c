"""What filled rating sheets say: means, agreement, significance, and correlation with the automatic scores."""

from collections.abc import Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

import numpy as np
from scipy import stats

from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.intervals import mean_interval, paired_difference
from rl_compress.evaluation.rating_sheets import RATED, FilledSheet
from rl_compress.evaluation.report import difference_cell, interval_cell
from rl_compress.evaluation.tables import TextTable


def krippendorff_alpha(units: Sequence[Sequence[float]]) -> float | None:
    """For interval data, which for 0 and 1 is also the nominal one. None without two raters and some variation."""
    shared = [np.array(unit) for unit in units if len(unit) > 1]
    if not shared or np.ptp(everything := np.concatenate(shared)) == 0:
        return None
    within = sum(len(unit) * unit.var(ddof=1) for unit in shared) / len(everything)
    return float(1 - within / everything.var(ddof=1))


def _spearman(first: Sequence[float], second: Sequence[float]) -> float | None:
    pairs = np.array([first, second])
    pairs = pairs[:, ~np.isnan(pairs).any(0)]
    return float(stats.spearmanr(*pairs).statistic) if pairs.shape[1] > 2 and np.ptp(pairs, 1).all() else None


def analyse(sheets: Sequence[FilledSheet], key: dict[str, Any]) -> dict[str, Any]:
    """By scale or error class."""
    items, results = key["items"], {}
    sentences = 1 + max(item["sentence"] for item in items.values())
    for name in RATED[key["kind"]]:
        given = {code: [sheet[code][name] for sheet in sheets if name in sheet.get(code, ())] for code in items}
        means = {code: fmean(values) for code, values in given.items() if values}
        if not means:
            continue
        by_system = {system: np.full(sentences, np.nan) for system in key["systems"]}
        for code, mean in means.items():
            for system in items[code]["systems"]:
                by_system[system][items[code]["sentence"]] = mean
        rated = {system: values for system, values in by_system.items() if not np.isnan(values).all()}
        automatic = [
            items[code]["automatic"]
            | ({"checker": float(name in items[code]["errors"])} if name in ERROR_CLASSES else {})
            for code in means
        ]
        results[name] = {
            "items": len(means),
            "agreement": krippendorff_alpha(list(given.values())),
            "means": {
                system: {"mean": float(np.nanmean(v)), "interval": mean_interval(v)} for system, v in rated.items()
            },
            "differences": {
                f"{first} minus {second}": vars(paired_difference(rated[first], rated[second]))
                for first, second in combinations(rated, 2)
                if not np.isnan(rated[first] - rated[second]).all()
            },
            "spearman": {
                score: _spearman(list(means.values()), [each[score] for each in automatic]) for score in automatic[0]
            },
        }
    return {"raters": len(sheets), "results": results}


def rating_tables(analysis: dict[str, Any]) -> list[TextTable]:
    results = analysis["results"]

    def table(title: str, part: str, show: Any) -> TextTable:
        names = dict.fromkeys(name for result in results.values() for name in result[part])
        rows = [[name, *(show(r[part][name]) if name in r[part] else "" for r in results.values())] for name in names]
        return TextTable(title, ["", *results], rows)

    def number(value: float | None) -> str:
        return "n/a" if value is None else f"{value:.2f}"

    agreement = [
        ["items rated", *(str(r["items"]) for r in results.values())],
        ["Krippendorff's alpha", *(number(r["agreement"]) for r in results.values())],
    ]
    return [
        table(
            f"Means of {analysis['raters']} rater(s); [95% bootstrap interval]",
            "means",
            lambda each: interval_cell(each["mean"], each["interval"], digits=2),
        ),
        table(
            "Differences, paired by sentence",
            "differences",
            lambda each: f"{difference_cell(each, 2)} p={each['p_value']:.3f}",
        ),
        TextTable("Agreement between raters", ["", *results], agreement),
        table("Spearman correlation with the automatic scores", "spearman", number),
    ]
