"""Reading CSV and TSV files."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rl_compress.console import notice
from rl_compress.data.records import MAX_RECORD_CHARS, BadRecord
from rl_compress.data.tables import ROWS_SEARCHED, Row, Table, could_be_a_header

DELIMITERS = ",;\t|"


def split_header(line: str, text_fields: Sequence[str], delimiters: str = DELIMITERS) -> tuple[str, list[str]] | None:
    """The delimiter and the column names, if one of those names a text field. The line may be part of a row."""
    for delimiter in delimiters:
        try:
            names = next(csv.reader([line], delimiter=delimiter), [])
        except csv.Error:  # a cell too long to be a name
            return None
        if could_be_a_header(Row(0, names), text_fields):
            return delimiter, names
    return None


def read_delimited(name: str, lines: Iterator[str], text_fields: Sequence[str], usual: str, is_live: bool) -> Table:
    """`usual` is the delimiter that the file's name suggests."""
    csv.field_size_limit(2 * MAX_RECORD_CHARS)
    first, delimiter = [], usual
    for line in islice(lines, ROWS_SEARCHED):
        first.append(line)
        if header := split_header(line, text_fields, usual + DELIMITERS):
            delimiter = header[0]
            break
    table = Table(name, iter(_Rows(name, chain(first, lines), delimiter)), text_fields, is_live)
    table.delimiter, table.line_ending = delimiter, "\r\n" if table.header_row.written.endswith("\r\n") else "\n"
    return table


class _Rows:
    def __init__(self, name: str, lines: Iterator[str], delimiter: str) -> None:
        self._name, self._lines, self._delimiter = name, lines, delimiter
        self._put_back: deque[str] = deque()
        self._has_warned = False

    def __iter__(self) -> Iterator[Row]:
        number = 1
        for line in iter(self._next_line, None):
            cells, lines, fault = self._row(line, number)
            yield Row(number, cells, "".join(lines), fault)
            number += len(lines)

    def _next_line(self) -> str | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _row(self, line: str, number: int) -> tuple[list[str], list[str], BadRecord | None]:
        """The cells of the row that starts with `line`, its lines, and any fault."""
        lines, is_tsv = [line], self._delimiter == "\t"

        def further_lines() -> Iterator[str]:
            for each in iter(self._next_line, None):
                lines.append(each)
                yield each

        fault = None
        try:
            cells = next(csv.reader(chain([line], further_lines()), delimiter=self._delimiter, strict=True))
            are_rows = len(lines) > 1 and all(each.count(self._delimiter) == len(cells) - 1 for each in lines)
            if not (are_rows and is_tsv and len(cells) > 1):
                if are_rows and (is_tsv or len(cells) > 1) and not self._has_warned:
                    self._has_warned = True
                    notice(
                        f"Warning: {self._name}, line {number}: quotation marks join {len(lines)} lines into one row"
                    )
                return cells, lines, None
        except csv.Error as error:
            fault = None if is_tsv else BadRecord(f"broken quoting ({error})")
        # A stray quotation mark must not swallow other rows. Most TSV files use no quoting, so there it is text.
        self._put_back.extendleft(reversed(lines[1:]))
        return line.rstrip("\r\n").split(self._delimiter), [line], fault
