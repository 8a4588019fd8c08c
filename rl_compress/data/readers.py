"""Opening a data file of any supported format as a stream of records."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

from rl_compress.data.google_format import is_official_record, official_fields
from rl_compress.data.json_objects import json_objects
from rl_compress.data.lines import display_name, has_undecoded_bytes, read_lines, undecodable
from rl_compress.data.records import TEXT_FIELDS, BadRecord, ReadOptions, Record, label_row, record_from_fields
from rl_compress.data.tables import Table
from rl_compress.errors import RlcError

FORMAT_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv"}


class RecordFile:
    """Every record of a file, once and in order. A bad one is yielded with its `error`, so that none is lost."""

    def __init__(self, path: Path, options: ReadOptions, text_fields: Sequence[str] = TEXT_FIELDS) -> None:
        self.name = display_name(path)
        self._options = options
        lines = read_lines(path, options.encoding, check=False)
        first = next(lines, None)
        self._lines = lines if first is None else chain([first], lines)
        suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.format = options.format or FORMAT_BY_SUFFIX.get(suffix) or _sniff(first or "")
        self._text_fields = [options.text_field] if options.text_field and self.format != "text" else text_fields
        self.table = None
        if self.format in ("csv", "tsv"):
            self.table = Table(self.name, self._lines, self._text_fields, "," if self.format == "csv" else "\t")

    def __iter__(self) -> Iterator[Record]:
        if self.table:
            return self._table_records(self.table)
        if self.format == "jsonl":
            return self._json_records()
        return (self._record({"text": line.rstrip("\r\n")}, number) for number, line in enumerate(self._lines, 1))

    def _table_records(self, table: Table) -> Iterator[Record]:
        for number, cells, fault in table.rows():
            surplus = [f"column {index + 1}" for index in range(len(table.keys), len(cells))]
            fields = dict(zip(table.keys + surplus, cells, strict=True))
            yield Record("", number, fields=fields, error=str(fault)) if fault else self._record(fields, number)

    def _json_records(self) -> Iterator[Record]:
        for number, value in json_objects(self._lines):
            yield Record("", number, error=str(value)) if isinstance(value, BadRecord) else self._record(value, number)

    def _record(self, fields: dict[str, Any], line: int) -> Record:
        options = self._options
        try:
            if any(isinstance(value, str) and has_undecoded_bytes(value) for value in fields.values()):
                raise BadRecord(undecodable(options.encoding))
            return record_from_fields(
                official_fields(fields) if is_official_record(fields) else fields, line, options, self._text_fields
            )
        except BadRecord as error:
            return Record(fields["text"] if self.format == "text" else "", line, fields=fields, error=str(error))


def read_records(path: Path, options: ReadOptions) -> Iterator[Record]:
    """The records of a dataset. Blank lines are skipped, and a bad record stops the reading."""
    file = RecordFile(path, options)
    records = _sound_records(file)
    return _with_label_files(records, file.name, options) if options.label_files else records


def _sound_records(file: RecordFile) -> Iterator[Record]:
    for record in file:
        if record.error:
            raise RlcError(f"{file.name}, line {record.line}: {record.error}")
        if record.text.strip():
            yield record
        elif record.references:
            raise RlcError(f"{file.name}, line {record.line}: a compression with no source text")


def _with_label_files(records: Iterator[Record], name: str, options: ReadOptions) -> Iterator[Record]:
    label_rows = [
        ((number, line) for number, line in enumerate(read_lines(path, options.encoding), 1) if line.strip())
        for path in options.label_files
    ]
    side_by_side: Iterator[tuple[Any, ...]] = zip_longest(records, *label_rows)
    for count, (record, *rows) in enumerate(side_by_side):
        if record is None:
            longer = next(path for path, row in zip(options.label_files, rows, strict=True) if row)
            raise RlcError(f"{longer} has more rows than the {count} sentences of {name}")
        tokens = record.tokens or record.text.split()
        labels = []
        for path, row in zip(options.label_files, rows, strict=True):
            if row is None:
                raise RlcError(f"{path} has {count} rows, but {name} has more sentences")
            try:
                labels.append(label_row([mark for mark in row[1] if mark not in " \t\r\n,[]"], len(tokens)))
            except BadRecord as error:
                raise RlcError(f"{path}, line {row[0]}: {error}") from error
        yield replace(record, tokens=tokens, labels=labels, references=())


def _sniff(first_line: str) -> str:
    if first_line.rstrip() == "{":
        return "jsonl"
    try:
        return "jsonl" if first_line.startswith("{") and json.loads(first_line) else "text"
    except (ValueError, RecursionError):
        return "text"
