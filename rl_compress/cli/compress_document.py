"""`rlc compress` on a document."""

from collections import Counter
from pathlib import Path

from rl_compress.cli.compress_formats import choose_format
from rl_compress.cli.compress_job import CompressJob
from rl_compress.cli.output import open_output
from rl_compress.compression import Compression
from rl_compress.console import notice
from rl_compress.data.lines import WholeText, display_name, read_whole
from rl_compress.data.readers import format_of
from rl_compress.data.records import Record
from rl_compress.documents.formats import document_format
from rl_compress.errors import RlcError


def compress_document(
    job: CompressJob, source: Path | str, encoding: str, output: Path | None, format_name: str | None
) -> Counter[str]:
    """`source` is a file, or the text itself. Returns the count of each status among the parts."""
    own_format = job.request["input_format"]
    if output and not format_name:
        if document_format(output) not in (None, own_format):
            raise RlcError(
                f"a document comes back in its own format, {own_format}, so it cannot be written as {output}"
            )
        format_name = None if format_of(output) == "text" else format_of(output)
    render = choose_format(format_name, output, None, 0) if format_name else None
    document = read_whole(source, encoding) if isinstance(source, Path) else WholeText(source)
    [result] = job([Record(document.text)])

    with open_output(output) as sink:
        if not render:
            sink.write(document.encoded(result.text))
        elif format_name == "diff":
            sink.write(render(Record(result.source), result))
        else:
            records = (Record(part.source, fields={"line": part.line}) for part in result.parts)
            sink.write(render.header + "".join(map(render, records, result.parts)))
    return _reported(result, display_name(source) if isinstance(source, Path) else "text")


def _reported(result: Compression, name: str) -> Counter[str]:
    for part in result.parts:
        if part.error or part.status == "cannot_fit":
            notice(f"{name}, line {part.line}: {part.error or 'cannot fit: ' + ' '.join(part.text.split())}")
    counts = Counter[str](part.status for part in result.parts)
    if result.status in ("cannot_fit", "error") and not counts[result.status]:
        notice(f"{name}: {result.error or 'nothing that keeps its structure and meaning is within the limit'}")
        counts[result.status] += 1
    return counts
