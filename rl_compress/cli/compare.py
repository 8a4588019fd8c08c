import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rl_compress.cli.judging import benchmark_options, named_systems, open_benchmark
from rl_compress.cli.options import FILE
from rl_compress.cli.output import check_output, open_output
from rl_compress.console import notice
from rl_compress.errors import RlcError

FORMATS = click.Choice(["table", "markdown", "latex", "csv", "json"])


@click.command()
@click.argument("arguments", nargs=-1, metavar="[SYSTEM]...")
@click.option("--format", "format_name", type=FORMATS, default="table", show_default=True)
@click.option("--against", metavar="NAME", help="The system of the paired tests and of --worst.  [default: the first]")
@click.option(
    "--worst", type=click.IntRange(1), metavar="N", help="Its N lowest-F1 cases, and how the others do there."
)
@click.option("--published", is_flag=True, help="Add the papers' figures, in a table of their own.")
@click.option("--html", type=FILE, help="Also write a self-contained report with an example browser.")
@click.option("--experiment", metavar="NAME|FILE", help="Train this config's systems, then compare them.")
@click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change the config: experiment.seeds=[0]."
)
@click.option(
    "--only", multiple=True, metavar="NAME", help="Of the experiment, just this system; repeat it for several."
)
@click.option("--out", type=FILE, metavar="DIR", help="For the experiment's runs.  [default: runs/NAME]")
@click.option("--dry-run", is_flag=True, help="List what the experiment would train, and stop.")
@click.option(
    "--max-minutes", type=click.FloatRange(0), help="Stop training after this long; the same command resumes."
)
@benchmark_options
def compare(
    arguments: tuple[str, ...],
    format_name: str,
    against: str | None,
    worst: int | None,
    published: bool,
    html: Path | None,
    experiment: str | None,
    **options: Any,
) -> None:
    """Systems side by side, with intervals and paired tests.

    A SYSTEM is a run, `bundled`, a file of predictions, or a baseline: keep-all, first-n, ilp or references.
    NAME=FIRST,SECOND names a system and gives its runs, one for each seed.
    """
    from rl_compress.evaluation import report
    from rl_compress.evaluation.comparison import compare_systems
    from rl_compress.evaluation.worst_cases import worst_cases

    training = {name: options.pop(name) for name in ("assignments", "only", "out", "dry_run", "max_minutes")}
    if not experiment and (not arguments or any(training.values())):
        raise click.UsageError("name some systems, or an --experiment; the training options need one")
    systems = named_systems(arguments)
    sources = [source for each in systems.values() for source in each]
    check_output(html, [options["data"], *options["read"].label_files, experiment, *sources])
    if not options["data"].exists():
        raise RlcError(f"{options['data']} does not exist")
    if experiment:
        systems = _train(experiment, options["device"], **training) | systems
        options["trust_code"] = options["trust_code"] or not arguments  # the config named its own plug-ins
    if against and against not in systems:
        raise RlcError(f"--against {against}: the systems are {', '.join(systems)}")

    benchmark, decoding = open_benchmark(**options)
    comparison = compare_systems(benchmark, systems, decoding)
    chosen = comparison.rows[list(systems).index(against) if against else 0]
    comparison = replace(comparison, against=chosen)
    click.echo(
        report.render(comparison, format_name, published, worst_cases(comparison, chosen, worst) if worst else None),
        nl=False,
    )
    for remark in [*comparison.warnings, *comparison.notes] if format_name == "csv" else ():
        notice(remark)
    if html:
        from rl_compress.evaluation.html_report import html_report

        with open_output(html) as page:
            page.write(html_report(comparison, options["data"].name, published))
        notice(f"Wrote {html}")


def _train(
    name: str,
    device: str,
    assignments: tuple[str, ...],
    only: tuple[str, ...],
    out: Path | None,
    dry_run: bool,
    max_minutes: float | None,
) -> dict[str, list[str]]:
    """The experiment's compressors, each with its runs."""
    from rl_compress.evaluation.experiment import plan, run_job, with_prerequisites
    from rl_compress.training.config import merged, parse_overrides, read_config
    from rl_compress.training.run import RUNS
    from rl_compress.training.stopping import Stopped

    sections = merged(read_config(name), parse_overrides(assignments))
    jobs = plan(sections, out or RUNS / Path(name).stem)
    jobs = with_prerequisites(jobs, only) if only else jobs
    if dry_run:
        for job in jobs:
            click.echo(f"{'done ' if job.is_done else 'train'}  {job.system}, seed {job.config.seed}: {job.folder}")
        raise click.exceptions.Exit
    deadline = None if max_minutes is None else time.monotonic() + 60 * max_minutes
    systems: dict[str, list[str]] = {}
    for job in jobs:
        try:
            run_job(job, sections, device, deadline)
        except Stopped as stop:
            notice("Stopped and saved; the same command resumes")
            raise click.exceptions.Exit(128 + stop.signal_number if stop.signal_number else 0) from None
        if job.config.section != "lm":
            systems.setdefault(job.system, []).append(str(job.folder))
    if not systems:
        raise RlcError("the experiment has no compressor to compare")
    return systems
