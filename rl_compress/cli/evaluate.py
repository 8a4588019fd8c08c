from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rl_compress.cli.judging import benchmark_options, named_systems, open_benchmark
from rl_compress.cli.options import FILE, table_format_option


@click.command()
@click.option("--model", metavar="RUN", help="[default: bundled]")
@click.option("--predictions", type=FILE, help="One output a line, or the output of `rlc compress`.")
@table_format_option
@click.option("--worst", type=click.IntRange(1), metavar="N", help="List the N cases with the lowest F1.")
@benchmark_options
def evaluate(model: str | None, predictions: Path | None, format_name: str, worst: int | None, **options: Any) -> None:
    """Metrics for one system, beside keeping everything and keeping the first words."""
    from rl_compress.evaluation import outputs, report
    from rl_compress.evaluation.comparison import Comparison
    from rl_compress.evaluation.scoring import Row
    from rl_compress.evaluation.worst_cases import worst_cases

    if model and predictions:
        raise click.UsageError("give --model or --predictions, not both")
    benchmark, decoding = open_benchmark(**options)
    if predictions:
        produced = outputs.prediction_outputs(predictions, benchmark.examples, decoding.encoding)
    else:
        produced = outputs.run_outputs(model or "bundled", benchmark.corpus, benchmark.examples, decoding)
    rows = [Row(next(iter(named_systems([str(predictions or model or "bundled")]))), [benchmark.score(produced)])]
    if not decoding.request.has_limit:
        like_ratio = min(1.0, max(0.01, rows[0].means["compression_ratio"]))
        decoding = replace(decoding, request=replace(decoding.request, ratio=like_ratio))
    for name in (outputs.KEEP_ALL, outputs.FIRST_WORDS):
        baseline = outputs.system_outputs(name, benchmark.corpus, benchmark.examples, decoding)
        rows.append(Row(name, [benchmark.score(baseline)]))

    comparison = Comparison(benchmark, rows)
    cases = worst_cases(comparison, rows[0], worst) if worst else None
    if format_name != "json":
        click.echo(report.render(comparison, format_name, worst=cases), nl=False)
        return
    system, *baselines = comparison.summaries
    remarks = {"unaligned_references": benchmark.unaligned, "warnings": comparison.warnings, "notes": comparison.notes}
    click.echo(
        report.json_text(system | {"baselines": baselines} | remarks | ({"worst": cases} if cases else {})), nl=False
    )
