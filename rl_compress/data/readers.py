"""Opening a data file of any supported format as a stream of records."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from rl_compress.data.google_format import is_official_record, official_fields
from rl_compress.data.json_objects import json_objects
from rl_compress.data.label_files import with_label_files
from rl_compress.data.lines import display_name, has_undecoded_bytes, read_lines, undecodable
from rl_compress.data.records import TEXT_FIELDS, BadRecord, ReadOptions, Record, record_from_fields
from rl_compress.data.tables import Table, split_header
from rl_compress.errors import RlcError

_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv", ".txt": "text"}
_JSON_OPENING = re.compile(r"""\s*(?:[{\[]\s*$|\[\s*\{\s*(?:"|$)|\{\s*"[^"]*"\s*:)""")
_COLUMN_NAME = re.compile(r"(?:\w[\w .#-]{0,29})?")


def format_of(path: Path) -> str | None:
    """By its name, gzipped or not."""
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


class RecordFile:
    """Every record of a file, once and in order. A bad one is yielded with its `error`, so that none is lost."""

    def __init__(self, path: Path, options: ReadOptions, text_fields: Sequence[str] = TEXT_FIELDS) -> None:
        self.name = display_name(path)
        self._options = options
        lines = read_lines(path, options.encoding, check=False)
        first = next(lines, None)
        self._lines = lines if first is None else chain([first], lines)
        self._text_fields = [options.text_field] if options.text_field else text_fields
        self.format = options.format or format_of(path) or "text"
        if self.format == "text" and not options.format:  # spreadsheets also save their tables as .txt
            self.format = _format_by_first_line(first or "", self._text_fields)
        if self.format == "text":
            self._text_fields = ["text"]
        self.table = None
        if self.format in ("csv", "tsv"):
            self.table = Table(self.name, self._lines, self._text_fields, "," if self.format == "csv" else "\t")

    def __iter__(self) -> Iterator[Record]:
        if self.table:
            return self._table_records(self.table)
        if self.format == "jsonl":
            return self._json_records()
        return (self._record({"text": line.rstrip("\r\n")}, number) for number, line in enumerate(self._lines, 1))

    def sound_records(self) -> Iterator[Record]:
        """For a reader that cannot go on past a bad record."""
        for record in self:
            if record.error:
                raise RlcError(f"{self.name}, line {record.line}: {record.error}")
            yield record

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
            usual_fields = official_fields(fields) if is_official_record(fields) else fields
            return record_from_fields(usual_fields, line, options, self._text_fields)
        except BadRecord as error:
            return Record(fields["text"] if self.format == "text" else "", line, fields=fields, error=str(error))


def read_records(path: Path, options: ReadOptions) -> Iterator[Record]:
    """The records of a dataset. Blank lines are skipped, and a bad record stops the reading."""
    file = RecordFile(path, options)
    records = _records_with_text(file)
    return with_label_files(records, file.name, options) if options.label_files else records


def _records_with_text(file: RecordFile) -> Iterator[Record]:
    for record in file.sound_records():
        if record.text.strip():
            yield record
        elif record.references:
            raise RlcError(f"{file.name}, line {record.line}: a compression with no source text")


def _format_by_first_line(line: str, text_fields: Sequence[str]) -> str:
    if _JSON_OPENING.match(line):
        return "jsonl"
    delimiter, names = split_header(line, text_fields) or ("", [])
    if len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names)):
        return "tsv" if delimiter == "\t" else "csv"
    return "text"
