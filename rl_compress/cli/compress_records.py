"""`rlc compress` on records: as a stream, in parallel, and resuming where a killed job stopped."""

import hashlib
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from rl_compress import __version__
from rl_compress.cli.compress_formats import choose_format
from rl_compress.cli.compress_job import CompressJob
from rl_compress.cli.compress_tables import BinaryTable
from rl_compress.cli.output import Output, open_output
from rl_compress.compression import Compression
from rl_compress.console import notice, progress
from rl_compress.data.readers import BINARY_FORMATS, RecordFile, format_of
from rl_compress.data.records import ReadOptions, Record
from rl_compress.data.streaming import available_batches, chunks
from rl_compress.files import file_digest
from rl_compress.models.files import find_export, find_model
from rl_compress.parallel import map_in_order, usable_cores

ERRORS_SHOWN = 10
BATCH_RECORDS = 512
# A worker takes a few seconds to start, and up to 0.7 GB of memory.
PARALLEL_FROM_BYTES, MAX_DEFAULT_WORKERS = 300_000, 2


def compress_records(
    job: CompressJob,
    source: Path | Sequence[str],
    read: ReadOptions,
    output: Path | None,
    format_name: str | None,
    workers: int | None,
) -> Counter[str]:
    """`source` is a file, or the texts themselves. Returns the count of each status."""
    file = RecordFile(source, read) if isinstance(source, Path) else None
    texts = () if isinstance(source, Path) else source
    records = file.announced(file) if file else (Record(text, number) for number, text in enumerate(texts, 1))
    is_one_batch, alternatives = job.request["share_limit"], job.request["alternatives"]
    whole_file = source if isinstance(source, Path) and source.is_file() and not is_one_batch else None
    workers = _worker_count(workers, whole_file, job)
    if workers == 1:
        job([])  # a bad model or request is refused before any output

    def compressed(sink: Output) -> Iterator[tuple[list[Record], list[Compression]]]:
        rest = islice(records, sink.counts.total(), None)
        batches = [list(rest)] if is_one_batch else (chunks if whole_file else available_batches)(rest, BATCH_RECORDS)
        with progress("Compressing") if output else nullcontext(lambda _: None) as report:
            for batch, results in map_in_order(job, batches, workers):
                _report_errors(batch, results, sink, f"{file.name}, line" if file else "text")
                yield batch, results
                report(sink.counts.total())

    if output and (binary := format_of(output)) in BINARY_FORMATS:
        table = BinaryTable(binary, file, alternatives)
        with open_output(output) as sink:
            for batch, results in compressed(sink):
                table.add(batch, results)
                sink.counts.update(result.status for result in results)
            table.save(sink.stream)
        return sink.counts

    render = choose_format(format_name, output, file, alternatives)
    with open_output(output, _identity(job, whole_file, [type(render), read]) if output else None) as sink:
        if done := sink.counts.total():
            notice(f"Resuming after {done:,} records")
        else:
            sink.write(render.header)
        for batch, results in compressed(sink):
            sink.write("".join(map(render, batch, results)), [result.status for result in results])
    return sink.counts


def _worker_count(asked: int | None, source: Path | None, job: CompressJob) -> int:
    """A pipe gets one, so that each line is answered at once."""
    if not source:
        return 1
    if asked or source.stat().st_size <= PARALLEL_FROM_BYTES:
        return asked or 1
    model, device = job.model["model"], job.model["device"]
    return 1 if not find_export(model, device) and _means_a_gpu(device) else min(usable_cores(), MAX_DEFAULT_WORKERS)


def _means_a_gpu(device: str) -> bool:
    if device != "auto" or not shutil.which("nvidia-smi"):  # without a driver, torch need not be imported to ask
        return device.startswith("cuda")
    from rl_compress.training.device import choose_device

    return choose_device(device).type == "cuda"


def _identity(job: CompressJob, source: Path | None, settings: list[object]) -> str | None:
    """A digest of all that decides the output; None where the input cannot be read twice."""
    if not source:
        return None
    model = job.model["model"]
    files = source, find_export(model, job.model["device"]) or find_model(model, "policy")[0], job.model["guards"]
    digests = [file_digest(path) for path in files if path]
    facts = [__version__, digests, job.model, job.request, job.reads_options, settings]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def _report_errors(records: list[Record], results: list[Compression], sink: Output, where: str) -> None:
    errors = [(record.line, result.error) for record, result in zip(records, results, strict=True) if result.error]
    for record, result in zip(records, results, strict=True):
        for part in filter(lambda part: part.error, result.parts):
            notice(f"{where} {record.line}, on line {part.line} of its text: {part.error}")
    for line, cause in errors[: max(0, ERRORS_SHOWN - sink.counts["error"])]:
        notice(f"{where} {line}: {cause}")
