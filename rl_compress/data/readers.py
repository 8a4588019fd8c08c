"""Opening a data file of any supported format as a stream of records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from statistics import median
from typing import Any

from rl_compress.console import notice
from rl_compress.data.delimited import read_delimited, split_header
from rl_compress.data.google_format import is_official_record, official_fields
from rl_compress.data.json_objects import json_objects
from rl_compress.data.label_files import with_label_files
from rl_compress.data.lines import display_name, read_lines, suffix_of
from rl_compress.data.records import (
    REFERENCE_FIELDS,
    TEXT_FIELDS,
    BadRecord,
    ReadOptions,
    Record,
    find_field,
    record_from_fields,
)
from rl_compress.data.tables import Table
from rl_compress.errors import RlcError

BINARY_FORMATS = ("xlsx", "parquet")
RECORDS_SAMPLED = 20
_FORMATS = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".csv": "csv", ".tsv": "tsv", ".txt": "text"}
_FORMATS |= {f".{name}": name for name in BINARY_FORMATS}
_WORDS_OF_A_SENTENCE = 3
_JSON_OPENING = re.compile(r"""\s*(?:[{\[]\s*$|\[\s*\{\s*(?:"|$)|\{\s*"[^"]*"\s*:)""")
_COLUMN_NAME = re.compile(r"(?:\w[\w .#-]{0,29})?")


def format_of(path: Path) -> str | None:
    return _FORMATS.get(suffix_of(path))


class RecordFile:
    """Every record of a file, once and in order. A bad one is yielded with its `error`, so that none is lost."""

    def __init__(self, path: Path, options: ReadOptions, text_fields: Sequence[str] = TEXT_FIELDS) -> None:
        self.path, self.name, self._options = path, display_name(path), options
        self._text_fields = [options.text_field] if options.text_field else text_fields
        self.format = (
            format_of(path) if format_of(path) in BINARY_FORMATS else options.format or format_of(path) or "text"
        )
        self.table = self._binary_table() if self.format in BINARY_FORMATS else None
        if self.table:
            return
        lines = read_lines(path, options.encoding)
        first = next(lines, None)
        self._lines = lines if first is None else chain([first], lines)
        if self.format == "text" and not options.format:  # spreadsheets also save their tables as .txt
            self.format = _format_by_first_line(first or "", self._text_fields)
        if self.format == "text":
            self._text_fields = ["text"]
        if self.format in ("csv", "tsv"):
            usual = "," if self.format == "csv" else "\t"
            self.table = read_delimited(self.name, self._lines, self._text_fields, usual, is_live=not path.is_file())

    def _binary_table(self) -> Table:
        if self.format == "parquet":
            from rl_compress.data.parquet import parquet_rows

            return Table(self.name, parquet_rows(self.path), self._text_fields, is_live=True)
        from rl_compress.data.workbooks import workbook_rows

        sheet, rows = workbook_rows(self.path)
        self.name += f", sheet {sheet}"
        return Table(self.name, rows, self._text_fields)

    def __iter__(self) -> Iterator[Record]:
        if self.table:
            return self._table_records(self.table)
        if self.format == "jsonl":
            return self._json_records()
        return (self._record({"text": line.rstrip("\r\n")}, number) for number, line in enumerate(self._lines, 1))

    def announced(self, records: Iterable[Record]) -> Iterator[Record]:
        """Passes them on. It says which columns were chosen, and warns where the first records hold no sentences."""
        if table := self.table:
            chosen = f"the text is in `{find_field(table.keys, self._text_fields) or 'tokens'}`"
            if self._options.read_references:
                names = self._options.reference_fields or filter(None, [find_field(table.keys, REFERENCE_FIELDS)])
                chosen += f", and the references in {', '.join(f'`{name}`' for name in names) or 'no column'}"
            header = f"the header is on line {table.header_row.line}; " * bool(table.header_row.line)
            notice(f"{self.name}: {header}{chosen}")
        records, first = iter(records), []
        for record in islice(records, RECORDS_SAMPLED):
            first.append(record)
            yield record
        if self.format != "text":
            self._warn_of_no_sentences([record for record in first if record.text.strip()])
        yield from records

    def _warn_of_no_sentences(self, records: Sequence[Record]) -> None:
        if records and median(len(record.text.split()) for record in records) < _WORDS_OF_A_SENTENCE:
            words = {name: len(value.split()) for name, value in records[0].fields.items() if isinstance(value, str)}
            chosen, likelier = find_field(words, self._text_fields), max(words, key=words.__getitem__, default="")
            advice = f"; did you mean --text-field {likelier}?" * (words.get(likelier, 0) >= _WORDS_OF_A_SENTENCE)
            notice(f"Warning: {self.name}: `{chosen or 'tokens'}` holds no sentences{advice}")

    def sound_records(self) -> Iterator[Record]:
        """For a reader that cannot go on past a bad record."""
        for record in self:
            if record.error:
                raise RlcError(f"{self.name}, line {record.line}: {record.error}")
            yield record

    def _table_records(self, table: Table) -> Iterator[Record]:
        for number, cells, _, fault in table.rows():
            surplus = [f"column {index + 1}" for index in range(len(table.keys), len(cells))]
            fields = dict(zip(table.keys + surplus, cells, strict=True))
            yield Record("", number, fields=fields, error=str(fault)) if fault else self._record(fields, number)

    def _json_records(self) -> Iterator[Record]:
        for number, value in json_objects(self._lines):
            yield Record("", number, error=str(value)) if isinstance(value, BadRecord) else self._record(value, number)

    def _record(self, fields: dict[str, Any], line: int) -> Record:
        options = self._options
        try:
            usual_fields = official_fields(fields) if is_official_record(fields) else fields
            return record_from_fields(usual_fields, line, options, self._text_fields)
        except BadRecord as error:
            return Record(fields["text"] if self.format == "text" else "", line, fields=fields, error=str(error))


def read_records(path: Path, options: ReadOptions) -> Iterator[Record]:
    """The records of a dataset. Blank lines are skipped, and a bad record stops the reading."""
    file = RecordFile(path, options)
    records = _records_with_text(file)
    return with_label_files(records, file.name, options) if options.label_files else records


def announce(path: Path, options: ReadOptions) -> None:
    """For a dataset, which may be read several times or not at all."""
    file = RecordFile(path, options)
    list(file.announced(islice(file, RECORDS_SAMPLED)))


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
