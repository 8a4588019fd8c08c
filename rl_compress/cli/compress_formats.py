"""The output formats of `rlc compress`. Each turns a record and its compression into the text to write."""

import json
import sys
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import click

from rl_compress.compression import Compression
from rl_compress.console import printable
from rl_compress.data.readers import BINARY_FORMATS, RecordFile, format_of
from rl_compress.data.records import Record
from rl_compress.data.tables import Table
from rl_compress.errors import RlcError
from rl_compress.spreadsheets import as_text_cell, csv_row

# Programs read input fields of these names from our output, so here it is our field that is renamed, to rlc_NAME.
_YIELDING = frozenset({"confidence", "alternatives", "judge", "seams"})


def free_name(name: str, prefix: str, taken: Collection[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def json_line(result: dict[str, Any], fields: dict[str, Any]) -> str:
    """The result under the usual names, then the record's own fields; one of the same name becomes input_NAME."""
    result = {free_name(name, "rlc_", fields) if name in _YIELDING else name: value for name, value in result.items()}
    line = dict(result)
    for name, value in fields.items():
        if name != "text" or value != result["text"]:
            line[free_name(name, "input_", line.keys() | fields.keys()) if name in result else name] = value
    # Escaped, because many readers take these three for line ends.
    return (
        json.dumps(line, ensure_ascii=False, default=str).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)})
        + "\n"
    )


class Format:
    header = ""

    def __call__(self, record: Record, result: Compression) -> str:
        """One line for each record, even where the record has line breaks of its own. Tabs separate alternatives."""
        return "\t".join(" ".join(each.text.splitlines()) for each in (result, *result.alternatives)) + "\n"


def _confidence(result: Compression) -> float | None:
    return None if result.confidence is None else round(result.confidence, 4)


class JsonLines(Format):
    def __init__(self, alternatives: int) -> None:
        self._alternatives = alternatives

    def __call__(self, record: Record, result: Compression) -> str:
        values: dict[str, Any] = {"text": result.source, "compression": result.text, "spans": result.spans}
        values |= {"ratio": round(result.ratio, 4), "status": result.status, "confidence": _confidence(result)}
        if self._alternatives or result.alternatives:
            values["alternatives"] = [
                {
                    "compression": each.text,
                    "spans": each.spans,
                    "ratio": round(each.ratio, 4),
                    "confidence": _confidence(each),
                }
                for each in result.alternatives
            ]
        return json_line(values | ({"error": result.error} if result.error else {}), record.fields)


class Diff(Format):
    """Deletions struck through in red on a terminal, and [-like this-] elsewhere."""

    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, record: Record, result: Compression) -> str:
        pieces, position = [], 0
        for start, end in [*result.spans, (len(result.source), len(result.source))]:
            gap = printable(result.source[position:start])
            if deleted := gap.strip():
                struck = click.style(deleted, fg="red", strikethrough=True) if self._colour else f"[-{deleted}-]"
                gap = gap.replace(deleted, struck)
            pieces += [gap, printable(result.source[start:end])]
            position = end
        return "".join([*pieces, "\n", *(f"    {self(record, other)}" for other in result.alternatives)])


def result_columns(names: Collection[str], alternatives: int) -> list[str]:
    """Ours, beside the input's `names`. Where a name is taken, ours becomes rlc_NAME."""
    taken = {name.strip().lower() for name in names}
    others = [f"alternative_{n + 1}{part}" for n in range(alternatives) for part in ("", "_confidence")]
    return [free_name(name, "rlc_", taken) for name in ("compression", "ratio", "status", "confidence", *others)]


def result_cells(result: Compression, alternatives: int) -> list[Any]:
    others = [cell for other in result.alternatives for cell in (other.text, _confidence(other))]
    others += [None] * (2 * alternatives)
    return [result.text, round(result.ratio, 4), result.status, _confidence(result), *others[: 2 * alternatives]]


class Delimited(Format):
    """The input's columns as they were, then ours."""

    def __init__(self, table: Table | None, delimiter: str, alternatives: int) -> None:
        names = table.header if table else ["text"]
        self._table, self._delimiter, self._width, self._alternatives = table, delimiter, len(names), alternatives
        title = "".join(row.written or self._row(row.cells) for row in (table.title if table else ()))
        self.header = title + self._row([*names, *result_columns(names, alternatives)])

    def __call__(self, record: Record, result: Compression) -> str:
        cells = list(record.fields.values()) if self._table else [result.source]
        if not (self._table and self._table.delimiter):  # they were text there, and must stay so
            cells = [as_text_cell(cell) if isinstance(cell, str) else cell for cell in cells]
        ours = result_cells(result, self._alternatives)
        ours = [f"{cell:.4f}" if isinstance(cell, float) else cell and as_text_cell(cell) for cell in ours]
        return self._row([*cells[: self._width], *ours, *cells[self._width :]])

    def _row(self, cells: Iterable[object]) -> str:
        return csv_row(cells, self._delimiter, self._table.line_ending if self._table else "\n")


def choose_format(name: str | None, output: Path | None, file: RecordFile | None, alternatives: int) -> Format:
    """The one named, else by the output's name, else as the input."""
    name = name or (format_of(output) if output else None) or (file.format if file else None) or "text"
    name = "csv" if name in BINARY_FORMATS else name
    if name not in ("csv", "tsv"):
        return {
            "text": Format(),
            "jsonl": JsonLines(alternatives),
            "diff": Diff(colour=not output and sys.stdout.isatty()),
        }[name]
    if file and file.format == "jsonl":
        raise RlcError(f"{name} output would lose the fields of {file.name}; use --format jsonl")
    if file and file.table and file.table.delimiter and file.format == name:
        return Delimited(file.table, file.table.delimiter, alternatives)
    return Delimited(file.table if file else None, "," if name == "csv" else "\t", alternatives)
