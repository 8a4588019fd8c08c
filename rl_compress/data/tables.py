"""Reading CSV and TSV files."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from rl_compress.data.records import MAX_RECORD_CHARS, BadRecord, find_field
from rl_compress.errors import RlcError

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 10


class Table:
    """A delimited file whose header is the first line that names the text column."""

    def __init__(self, name: str, lines: Iterator[str], text_fields: Sequence[str], delimiter: str) -> None:
        csv.field_size_limit(2 * MAX_RECORD_CHARS)
        self._name = name
        self._lines = lines
        self.title: list[str] = []  # lines above the header
        for line in islice(lines, MAX_TITLE_LINES):
            splits = {mark: next(csv.reader([line], delimiter=mark), []) for mark in chain(delimiter, DELIMITERS)}
            if marks := [mark for mark, names in splits.items() if find_field(names, text_fields)]:
                self.delimiter = marks[0]
                self.header = splits[self.delimiter]
                self.line_ending = "\r\n" if line.endswith("\r\n") else "\n"
                break
            self.title.append(line)
        else:
            wanted = " or ".join(text_fields)
            raise RlcError(f"{name}, line 1: no header with a column named {wanted}; name it with --text-field")
        # Repeated column names are told apart, so that no cell is lost.
        self.keys = [key if key not in self.header[:i] else f"{key}.{i + 1}" for i, key in enumerate(self.header)]

    def rows(self) -> Iterator[tuple[int, list[str], BadRecord | None]]:
        """The line, the cells and any fault of each row."""
        number = len(self.title) + 1
        for line in self._lines:
            number += 1
            start = number
            cells = self._unquoted_tab_row(line)
            if cells is None:
                reader = csv.reader(chain([line], self._lines), delimiter=self.delimiter, strict=True)
                try:
                    cells = next(reader)
                except csv.Error as error:
                    raise RlcError(f"{self._name}, line {start}: broken quoting ({error})") from error
                number += reader.line_num - 1
            if not cells:
                continue
            too_many = any(cells[len(self.header) :])
            fault = BadRecord(f"{len(cells)} cells under {len(self.header)} column names") if too_many else None
            yield start, cells + [""] * (len(self.header) - len(cells)), fault

    def _unquoted_tab_row(self, line: str) -> list[str] | None:
        """Most TSV files use no quoting, so a cell such as `"No," he said` is text."""
        if self.delimiter != "\t":
            return None
        cells = line.rstrip("\r\n").split("\t")
        has_bare_quote = any(cell[:1] == '"' and '"' in cell[1:].replace('""', "")[:-1] for cell in cells)
        return cells if has_bare_quote else None
