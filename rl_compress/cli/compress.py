import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from rl_compress.cli.compress_document import compress_document
from rl_compress.cli.compress_job import CompressJob
from rl_compress.cli.compress_records import compress_records
from rl_compress.cli.options import (
    FILE,
    decoding_options,
    hardware_options,
    parser_option,
    reading_options,
    stacked,
    trust_option,
)
from rl_compress.cli.output import check_output
from rl_compress.console import notice
from rl_compress.data.lines import STDIN, read_lines
from rl_compress.data.records import ReadOptions
from rl_compress.documents.formats import DOCUMENTS, LINE_CHARS, document_format

FAILED = ("cannot_fit", "unsupported", "error")
_COUNT = click.IntRange(1)

# Passed on under these names to `Compressor.compress`.
_REQUEST_NAMES = "max_tokens tokenizer share_limit query protect max_cps max_line_chars alternatives".split()
_request_options = stacked(
    click.option("--max-tokens", type=_COUNT, help="For the whole record, counted by --tokenizer."),
    click.option("--tokenizer", metavar="NAME|FILE", help="A Hugging Face name or folder, or a tokenizer.json."),
    click.option("--share-limit", is_flag=True, help="The limit is for all the records together."),
    click.option("--query", metavar="TEXT", help="Keep what bears on this question."),
    click.option(
        "--protect", multiple=True, metavar="REGEX", help="Leave what matches as it is; repeat it for several."
    ),
    click.option("--max-cps", type=float, metavar="N", help="Shorten only subtitles with more characters a second."),
    click.option("--max-line-chars", type=_COUNT, default=LINE_CHARS, show_default=True, help="Of a changed subtitle."),
    click.option("--alternatives", type=click.IntRange(0), default=0, metavar="N", help="Also give N runners-up."),
)


@click.command()
@click.argument("texts", nargs=-1, metavar="[TEXT]...")
@click.option("--input", "source", type=FILE, help="Records or a document.  [default: standard input]")
@click.option("--output", type=FILE, help="Appears when complete. Run a killed job on records again, and it resumes.")
@click.option("--model", default="bundled", metavar="RUN", help="bundled, bundled-large, bundled-student or a run.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["text", "jsonl", "csv", "tsv", "diff"]),
    help="[default: by the output's name, else as the input]",
)
@decoding_options
@_request_options
@click.option("--keep", multiple=True, metavar="PHRASE", help="Always keep this; repeat it for several.")
@click.option("--keep-file", type=FILE, help="Terms to keep, one a line.")
@click.option("--record-options", is_flag=True, help="A JSON record's `options` object overrides the flags.")
@click.option("--guards", type=FILE, help="YAML additions to the rules' word lists.")
@click.option("--strict", is_flag=True, help="Exit with 1 if any record is cannot_fit, unsupported or error.")
@click.option("--workers", type=_COUNT, help="Processes for a file of records.  [default: 2, if it is large]")
@reading_options(references=False, more_formats=DOCUMENTS)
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
    record_options: bool,
    strict: bool,
    workers: int | None,
    read: ReadOptions,
    length: dict[str, Any],
    **model: Any,
) -> None:
    """Shorten each TEXT, each record of a file or of standard input, or a document."""
    if texts and source:
        raise click.UsageError("give TEXT or --input, not both")
    if not texts and not source and sys.stdin.isatty():
        notice("Reading sentences from the terminal; end with Ctrl-D")
    request = length | {name: model.pop(name) for name in _REQUEST_NAMES}
    document = read.format or (source and document_format(source))
    if record_options and (texts or document in DOCUMENTS or request["share_limit"]):
        raise click.UsageError("--record-options is for JSON records, each with a limit of its own")
    if document in DOCUMENTS and len(texts) > 1:
        raise click.UsageError("give one document at a time")
    inputs = None if texts else source or STDIN, keep_file, model["guards"], model["model"], request["tokenizer"]
    check_output(output, inputs, takes_tables=document not in DOCUMENTS and not format_name)
    keep += tuple(line.strip() for line in read_lines(keep_file, read.encoding)) if keep_file else ()

    job = CompressJob(model, request | {"keep": keep}, time.monotonic(), record_options)
    if document in DOCUMENTS:
        job = replace(job, request=job.request | {"input_format": document})
        counts = compress_document(job, texts[0] if texts else source or STDIN, read.encoding, output, format_name)
    else:
        read = replace(read, format=read.format or "jsonl") if record_options else read
        counts = compress_records(job, texts or source or STDIN, read, output, format_name, workers)
    _summarise(counts, "part" if document in DOCUMENTS else "record", strict)


def _summarise(counts: Counter[str], unit: str, strict: bool) -> None:
    total = counts.total()
    listed = ", ".join(f"{counts[status]:,} {status}" for status in ("ok", "unchanged", *FAILED) if counts[status])
    notice(f"{total:,} {unit}{'s' * (total != 1)}" + (f": {listed}" if listed else ""))
    if (strict and any(counts[status] for status in FAILED)) or (total and counts["error"] == total):
        raise click.exceptions.Exit(1)
