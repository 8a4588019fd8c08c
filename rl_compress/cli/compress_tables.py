"""Writing the results of `rlc compress` as a workbook or as Parquet, which cannot grow line by line."""

import json
from collections.abc import Iterator, Sequence
from typing import IO, Any

from rl_compress.cli.compress_formats import result_cells, result_columns
from rl_compress.compression import Compression
from rl_compress.data.readers import RecordFile
from rl_compress.data.records import Record


class BinaryTable:
    """The input's columns, then ours. An input of the same format is copied, so that its types and styles stay."""

    def __init__(self, format_name: str, file: RecordFile | None, alternatives: int) -> None:
        self._format, self._alternatives = format_name, alternatives
        self._copied = file.path if file and file.format == format_name else None
        self._table = file.table if file else None
        self._rows: list[tuple[int, dict[str, Any], list[Any]]] = []

    def add(self, records: Sequence[Record], results: Sequence[Compression]) -> None:
        for record, result in zip(records, results, strict=True):
            own = {} if self._copied else record.fields or {"text": record.text}
            self._rows.append((record.line, own, result_cells(result, self._alternatives)))

    def save(self, target: IO[bytes]) -> None:
        known = self._table.keys if self._table else []
        names = list(dict.fromkeys([*known, *(name for _, own, _ in self._rows for name in own)]))
        ours, names = result_columns(names, self._alternatives), [] if self._copied else names
        rows = [[*(own.get(name) for name in names), *cells] for _, own, cells in self._rows]
        if self._format == "parquet":
            from rl_compress.data.parquet import write_parquet

            columns = {name: [row[number] for row in rows] for number, name in enumerate([*names, *ours])}
            write_parquet(target, columns, self._copied)
        else:
            from rl_compress.data.workbooks import write_workbook

            cells = ([json.dumps(c, default=str) if isinstance(c, list | dict) else c for c in row] for row in rows)
            write_workbook(target, zip(self._row_numbers(), [[*names, *ours], *cells], strict=True), self._copied)

    def _row_numbers(self) -> Iterator[int]:
        if self._copied and self._table:
            return iter([self._table.header_row.line, *(line for line, _, _ in self._rows)])
        return iter(range(1, len(self._rows) + 2))
