"""A comparison as tables, CSV or JSON."""

import json
import math
from importlib.resources import files
from typing import Any

import yaml

from rl_compress.console import printable
from rl_compress.evaluation.comparison import Comparison
from rl_compress.evaluation.tables import TextTable
from rl_compress.spreadsheets import csv_text

LABELS = {
    "f1": "F1",
    "f1_micro": "F1 micro",
    "relation_f1": "relation F1",
    "rouge1": "ROUGE-1",
    "rouge2": "ROUGE-2",
    "rougeL": "ROUGE-L",
    "compression_ratio": "ratio",
    "character_ratio": "chars",
    "slm": "R_SLM",
    "grammar": "grammar",
    "meaning": "meaning",
    "judge": "judge",
    "fluency": "fluency",
}


def shown_metrics(comparison: Comparison) -> list[str]:
    by_references = (
        {"rouge1", "rouge2"} if comparison.benchmark.references_are_deletions else {"f1", "f1_micro", "relation_f1"}
    )
    measured = {name for name, mean in comparison.rows[0].means.items() if not math.isnan(mean)}
    return [name for name in LABELS if name in measured and name not in by_references]


def interval_cell(value: float, interval: tuple[float, float], sign: str = "", digits: int = 3) -> str:
    return f"{value:{sign}.{digits}f} [{interval[0]:{sign}.{digits}f}, {interval[1]:{sign}.{digits}f}]"


def difference_cell(difference: dict[str, Any], digits: int = 3) -> str:
    return interval_cell(difference["mean"], difference["interval"], "+", digits)


def score_table(comparison: Comparison, with_intervals: tuple[str, ...] = ()) -> TextTable:
    metrics = shown_metrics(comparison)
    with_intervals = with_intervals or (metrics[0] if comparison.benchmark.has_references else "grammar",)
    rows = []
    for row, summary in zip(comparison.rows, comparison.summaries, strict=True):
        cells = []
        for name in metrics:
            cell = (
                interval_cell(summary[name], summary["intervals"][name])
                if name in with_intervals
                else f"{summary[name]:.3f}"
            )
            cells.append(cell + (f" ±{summary['seed_deviations'][name]:.3f}" if "seed_deviations" in summary else ""))
        rows.append([row.label, *cells])
    title = f"Measured on {len(comparison.benchmark.examples):,} sentences; [95% bootstrap interval]"
    title += ", ± deviation over seeds" * any(len(row.runs) > 1 for row in comparison.rows)
    return TextTable(title, ["system", *(LABELS[name] for name in metrics)], rows)


def text_tables(comparison: Comparison, published: bool = False) -> list[TextTable]:
    tables = [score_table(comparison)]
    metrics, first = shown_metrics(comparison), comparison.summaries[0]
    if "per_reference" in first:
        shared = [name for name in metrics if name in first["per_reference"][0]]
        rows = [
            [str(number), *(f"{each[name]:.3f}" for name in shared)]
            for number, each in enumerate(first["per_reference"], 1)
        ]
        tables.append(
            TextTable(f"{first['system']} against each reference", ["reference", *(LABELS[n] for n in shared)], rows)
        )
    tested = [
        (row, summary["differences"])
        for row, summary in zip(comparison.rows, comparison.summaries, strict=True)
        if "differences" in summary
    ]
    if tested and comparison.against:
        names = [name for name in metrics if name in tested[0][1] and (name != "rougeL" or "f1" not in metrics)]
        rows = [
            [row.label, *(difference_cell(each[name]) for name in names), f"{each[names[0]]['p_value']:.3f}"]
            for row, each in tested
        ]
        header = ["system", *(LABELS[name] for name in names), f"p ({LABELS[names[0]]})"]
        tables.append(TextTable(f"Minus {comparison.against.label}, paired by sentence", header, rows))
    if published:
        rows = [
            [each["system"], f"{each['f1']:.3f}", f"{each['ratio']:.3f}", each["source"]]
            for each in published_figures()
        ]
        tables.append(
            TextTable(
                "Published figures on the Google test set, not measured here", ["system", "F1", "ratio", "source"], rows
            )
        )
    return tables


def published_figures() -> list[dict[str, Any]]:
    return yaml.safe_load((files("rl_compress.evaluation") / "published.yaml").read_bytes())


def json_text(value: Any) -> str:
    return json.dumps(value, indent=1, ensure_ascii=False) + "\n"


def json_or_tables(format_name: str, value: Any, tables: list[TextTable]) -> str:
    if format_name == "json":
        return json_text(value)
    return "\n".join(table.render(format_name) for table in tables if table.rows)


def comparison_csv(comparison: Comparison) -> str:
    records = []
    for row, summary in zip(comparison.rows, comparison.summaries, strict=True):
        record: dict[str, Any] = {"system": row.label, "seeds": summary["seeds"], "sentences": summary["sentences"]}
        for name in row.means:
            low, high = summary["intervals"][name]
            record |= {name: summary[name], f"{name}_low": low, f"{name}_high": high}
            record |= {f"{name}_deviation": summary["seed_deviations"][name]} if "seed_deviations" in summary else {}
        for name, difference in summary.get("differences", {}).items():
            record |= {f"{name}_difference": difference["mean"], f"{name}_p_value": difference["p_value"]}
        records.append(record)
    header = list(dict.fromkeys(name for record in records for name in record))
    return csv_text([header, *([record.get(name) for name in header] for record in records)])


def worst_text(worst: dict[str, Any]) -> str:
    metric = worst["ranked_by"]
    lines = [f"The {len(worst['cases'])} cases of {worst['system']} with the lowest {LABELS[metric]}"]
    for case in worst["cases"]:
        lines += ["", f"{case[metric]:.3f}  {case['text']}", *(f"  reference: {text}" for text in case["references"])]
        lines.append(
            f"  output:    {case['compression']}" + (f"  ({', '.join(case['errors'])})" if case["errors"] else "")
        )
    lines.append("")
    for name, changes in worst["others"].items():
        counts = (
            f"{LABELS[metric]} improves in {each['improves']} and worsens in {each['worsens']}"
            for metric, each in changes.items()
        )
        lines.append(f"With {name} on these cases: {'; '.join(counts)}")
    return printable("\n".join(lines)) + "\n"


def render(
    comparison: Comparison, format_name: str, published: bool = False, worst: dict[str, Any] | None = None
) -> str:
    """For CSV, notes and warnings are the caller's to show."""
    if format_name == "csv":
        return comparison_csv(comparison)
    if format_name == "json":
        report = {"systems": comparison.summaries, "against": comparison.against.name if comparison.against else None}
        extras = {"published": published_figures() if published else None, "worst": worst}
        return json_text(
            report
            | {"warnings": comparison.warnings, "notes": comparison.notes}
            | {k: v for k, v in extras.items() if v}
        )
    remarks = [*comparison.warnings, *comparison.notes]
    prefix = {"table": "", "markdown": "- ", "latex": "% "}[format_name]
    parts = [table.render(format_name) for table in text_tables(comparison, published)]
    parts += ["".join(f"{prefix}{remark}\n" for remark in remarks)] if remarks else []
    return "\n".join(parts + ([worst_text(worst)] if worst and format_name == "table" else []))
