"""Reading CSV and TSV files."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rl_compress.data.records import MAX_RECORD_CHARS, BadRecord, find_field
from rl_compress.errors import RlcError

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 10


def split_header(line: str, text_fields: Sequence[str], delimiters: str = DELIMITERS) -> tuple[str, list[str]] | None:
    """The delimiter and the column names, if one of those names a text field."""
    for delimiter in delimiters:
        try:
            names = next(csv.reader([line], delimiter=delimiter), [])
        except csv.Error:  # a cell too long to be a name
            return None
        if find_field(names, text_fields):
            return delimiter, names
    return None


class Table:
    """A delimited file whose header is the first line that names the text column."""

    def __init__(self, name: str, lines: Iterator[str], text_fields: Sequence[str], delimiter: str) -> None:
        csv.field_size_limit(2 * MAX_RECORD_CHARS)
        self._lines = lines
        self._put_back: deque[str] = deque()
        self.title: list[str] = []  # lines above the header
        for line in islice(lines, MAX_TITLE_LINES):
            if header := split_header(line, text_fields, delimiter + DELIMITERS):
                self.delimiter, self.header = header
                self.line_ending = "\r\n" if line.endswith("\r\n") else "\n"
                break
            self.title.append(line)
        else:
            if not self.title:
                raise RlcError(f"{name} is empty")
            wanted = " or ".join(text_fields)
            raise RlcError(f"{name}, line 1: no header with a column named {wanted}; name it with --text-field")
        # Repeated column names are told apart, so that no cell is lost.
        self.keys = [key if key not in self.header[:i] else f"{key}.{i + 1}" for i, key in enumerate(self.header)]

    def rows(self) -> Iterator[tuple[int, list[str], BadRecord | None]]:
        """The line, the cells and any fault of each row."""
        number = len(self.title) + 2
        for line in iter(self._next_line, None):
            cells, line_count, fault = self._row(line)
            if any(cells[len(self.header) :]):
                fault = fault or BadRecord(f"{len(cells)} cells under {len(self.header)} column names")
            if line.strip(" \r\n"):
                yield number, cells + [""] * (len(self.header) - len(cells)), fault
            number += line_count

    def _next_line(self) -> str | None:
        return self._put_back.popleft() if self._put_back else next(self._lines, None)

    def _row(self, line: str) -> tuple[list[str], int, BadRecord | None]:
        """The cells of the row that starts with `line`, how many lines it has, and any fault."""
        further: list[str] = []

        def further_lines() -> Iterator[str]:
            for each in iter(self._next_line, None):
                further.append(each)
                yield each

        try:
            cells = next(csv.reader(chain([line], further_lines()), delimiter=self.delimiter, strict=True))
            return cells, 1 + len(further), None
        except csv.Error as error:
            self._put_back.extendleft(reversed(further))  # a stray quotation mark must not swallow other rows
            # Most TSV files use no quoting, so there a cell such as `"No," he said` is text.
            fault = None if self.delimiter == "\t" else BadRecord(f"broken quoting ({error})")
            return line.rstrip("\r\n").split(self.delimiter), 1, fault
