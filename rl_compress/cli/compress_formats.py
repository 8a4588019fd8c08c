"""The output formats of `rlc compress`. Each turns a record and its compression into the text to write."""

import csv
import io
import json
from collections.abc import Collection
from typing import Any

import click

from rl_compress.compression import Compression
from rl_compress.data.records import Record
from rl_compress.data.tables import Table

_FORMULA_STARTS = ("=", "+", "-", "@")


def free_name(name: str, prefix: str, taken: Collection[str]) -> str:
    while name in taken:
        name = prefix + name
    return name


def json_line(result: dict[str, Any], fields: dict[str, Any]) -> str:
    """The result under the usual names, then the record's own fields; one of the same name becomes input_NAME."""
    line = dict(result)
    for name, value in fields.items():
        if name != "text" or value != result["text"]:
            line[free_name(name, "input_", line.keys() | fields.keys()) if name in result else name] = value
    # Escaped, because many readers take these three for line ends.
    return json.dumps(line, ensure_ascii=False).translate({c: f"\\u{c:04x}" for c in (0x85, 0x2028, 0x2029)}) + "\n"


class Format:
    header = ""

    def __call__(self, record: Record, result: Compression) -> str:
        """One line for each record, even where the record has line breaks of its own."""
        return result.text.replace("\r\n", " ").replace("\n", " ").replace("\r", " ") + "\n"


class JsonLines(Format):
    def __call__(self, record: Record, result: Compression) -> str:
        values: dict[str, Any] = {"text": result.source, "compression": result.text, "spans": result.spans}
        values |= {"ratio": round(result.ratio, 4), "status": result.status}
        return json_line(values | ({"error": result.error} if result.error else {}), record.fields)


class Diff(Format):
    """Deletions struck through in red on a terminal, and [-like this-] elsewhere."""

    def __init__(self, colour: bool) -> None:
        self._colour = colour

    def __call__(self, record: Record, result: Compression) -> str:
        pieces, position = [], 0
        for start, end in [*result.spans, (len(result.source), len(result.source))]:
            gap = result.source[position:start]
            if deleted := gap.strip():
                gap = gap.replace(
                    deleted, click.style(deleted, fg="red", strikethrough=True) if self._colour else f"[-{deleted}-]"
                )
            pieces += [gap, result.source[start:end]]
            position = end
        return "".join(pieces) + "\n"


class Delimited(Format):
    """The input's columns as they were, then ours. Where a name is taken, ours becomes rlc_NAME."""

    def __init__(self, table: Table | None, delimiter: str) -> None:
        self._keys = table.keys if table else None
        self._delimiter = delimiter
        self._line_ending = table.line_ending if table else "\n"
        names = table.header if table else ["text"]
        taken = {name.strip().lower() for name in names}
        ours = [free_name(name, "rlc_", taken) for name in ("compression", "ratio", "status")]
        self.header = "".join(table.title if table else []) + self._row([*names, *ours])

    def __call__(self, record: Record, result: Compression) -> str:
        cells = list(record.fields.values()) if self._keys else [result.source]
        width = len(self._keys or cells)
        # Deleting the first words must not turn a text cell into a formula.
        becomes_formula = result.text.startswith(_FORMULA_STARTS) and (
            not self._keys or result.text[0] != result.source[0]
        )
        if not self._keys and result.source.startswith(_FORMULA_STARTS):
            cells = ["'" + result.source]
        ours = ["'" * becomes_formula + result.text, f"{result.ratio:.4f}", result.status]
        return self._row([*cells[:width], *ours, *cells[width:]])

    def _row(self, cells: list[str]) -> str:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=self._delimiter, lineterminator="\r\n").writerow(cells)  # so that both get quoted
        return buffer.getvalue().removesuffix("\r\n") + self._line_ending
