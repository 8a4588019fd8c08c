import hashlib
import sys
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any

import click

from rl_compress import __version__
from rl_compress.cli.compress_formats import choose_format
from rl_compress.cli.compress_job import CompressJob
from rl_compress.cli.options import (
    FILE,
    decoding_options,
    hardware_options,
    parser_option,
    reading_options,
    trust_option,
)
from rl_compress.cli.output import Output, check_output, open_output
from rl_compress.compression import Compression
from rl_compress.console import notice, progress
from rl_compress.data.lines import STDIN, read_lines
from rl_compress.data.readers import RecordFile
from rl_compress.data.records import ReadOptions, Record
from rl_compress.data.streaming import available_batches, chunks
from rl_compress.files import file_digest
from rl_compress.parallel import map_in_order, usable_cores

FAILED = ("cannot_fit", "unsupported", "error")
ERRORS_SHOWN = 10
BATCH_RECORDS = 512
# A worker takes a few seconds to start, and up to 0.7 GB of memory.
PARALLEL_FROM_BYTES, MAX_DEFAULT_WORKERS = 300_000, 2


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--input", "source", type=FILE, help="Text, JSONL, CSV or TSV.  [default: standard input]")
@click.option("--output", type=FILE, help="Appears when complete. Run a killed job again, and it resumes.")
@click.option("--model", default="bundled", show_default=True, metavar="RUN", help="A run, or bundled-student.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "jsonl", "csv", "tsv", "diff"]),
    help="[default: by the output's name, else as the input]",
)
@decoding_options
@click.option("--keep", multiple=True, metavar="PHRASE", help="Always keep this; repeat it for several.")
@click.option("--keep-file", type=FILE, help="Terms to keep, one a line.")
@click.option("--alternatives", type=click.IntRange(0), default=0, metavar="N", help="Also give N runners-up.")
@click.option("--guards", type=FILE, help="YAML additions to the rules' word lists.")
@click.option("--strict", is_flag=True, help="Exit with 1 if any record is cannot_fit, unsupported or error.")
@click.option("--workers", type=click.IntRange(1), help="Processes for a file.  [default: 2, if it is large]")
@reading_options(references=False)
@parser_option
@hardware_options
@trust_option
def compress(
    texts: tuple[str, ...],
    source: Path | None,
    output: Path | None,
    format_name: str | None,
    keep: tuple[str, ...],
    keep_file: Path | None,
    alternatives: int,
    strict: bool,
    workers: int | None,
    read: ReadOptions,
    length: dict[str, Any],
    **model: Any,
) -> None:
    """Shorten each TEXT, or each record of a file or of standard input."""
    if texts and source:
        raise click.UsageError("give TEXT or --input, not both")
    if not texts and not source and sys.stdin.isatty():
        notice("Reading sentences from the terminal; end with Ctrl-D")
    check_output(output, [None if texts else source or STDIN, keep_file, model["guards"]])
    keep += tuple(line.strip() for line in read_lines(keep_file, read.encoding)) if keep_file else ()
    file = None if texts else RecordFile(source or STDIN, read)
    records: Iterable[Record] = file or [Record(text, number) for number, text in enumerate(texts, 1)]
    render = choose_format(format_name, output, file, alternatives)

    job = CompressJob(model, length | {"keep": keep, "alternatives": alternatives}, time.monotonic())
    whole_file = source if source and source.is_file() else None
    workers = _worker_count(workers, whole_file, model["device"])
    if workers == 1:
        job([])  # a bad model or request is refused before any output

    with open_output(output, _identity(job, whole_file, [type(render), read]) if output else None) as sink:
        if done := sink.counts.total():
            notice(f"Resuming after {done:,} records")
        else:
            sink.write(render.header)
        batches = (chunks if whole_file else available_batches)(islice(records, done, None), BATCH_RECORDS)
        with progress("Compressing") if output else nullcontext(lambda _: None) as report:
            for batch, results in map_in_order(job, batches, workers):
                _report_errors(batch, results, sink, f"{file.name}, line" if file else "text")
                sink.write("".join(map(render, batch, results)), [result.status for result in results])
                report(sink.counts.total())
    _summarise(sink.counts, strict)


def _worker_count(asked: int | None, source: Path | None, device: str) -> int:
    """A pipe gets one, so that each line is answered at once."""
    if not source:
        return 1
    is_worth_it = source.stat().st_size > PARALLEL_FROM_BYTES and not device.startswith("cuda")
    return asked or (min(usable_cores(), MAX_DEFAULT_WORKERS) if is_worth_it else 1)


def _identity(job: CompressJob, source: Path | None, settings: list[object]) -> str | None:
    """A digest of all that decides the output; None where the input cannot be read twice."""
    if not source:
        return None
    from rl_compress.models.files import find_model

    files = source, find_model(job.model["model"], "policy")[0], job.model["guards"]
    facts = [__version__, [file_digest(path) for path in files if path], job.model, job.request, settings]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _report_errors(records: list[Record], results: list[Compression], sink: Output, where: str) -> None:
    errors = [(record.line, result.error) for record, result in zip(records, results, strict=True) if result.error]
    for line, cause in errors[: max(0, ERRORS_SHOWN - sink.counts["error"])]:
        notice(f"{where} {line}: {cause}")


def _summarise(counts: Counter[str], strict: bool) -> None:
    total = counts.total()
    listed = ", ".join(f"{counts[status]:,} {status}" for status in ("ok", "unchanged", *FAILED) if counts[status])
    notice(f"{total:,} record{'s' * (total != 1)}" + (f": {listed}" if listed else ""))
    if strict and any(counts[status] for status in FAILED):
        raise click.exceptions.Exit(1)
