"""Tables of any kind: which row is the header, and which rows follow it."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from rl_compress.data.records import BadRecord, find_field
from rl_compress.errors import RlcError

ROWS_SEARCHED = 10
_SENTENCE = re.compile(r"(?:\S+\s+){2}\S*[^\W\d][.!]\W?$|\S+\s+[^\W\d]{4,}[.!]$")


class Row(NamedTuple):
    line: int
    cells: Sequence[Any]
    written: str = ""  # as the file has it
    fault: BadRecord | None = None


def could_be_a_header(row: Row, text_fields: Sequence[str]) -> bool:
    return not row.fault and not _holds_a_sentence(row) and bool(find_field(map(str, row.cells), text_fields))


def _holds_a_sentence(row: Row) -> bool:
    return any(_SENTENCE.search(str(cell)[-200:].strip()) for cell in row.cells)


def _filled(row: Row) -> int:
    return sum(cell not in ("", None) for cell in row.cells)


class Table:
    """Its header is the row that names the text column. Rows of a title may stand above it.

    With `is_live`, as on a pipe, no row after the header is waited for.
    """

    delimiter: str | None = None
    line_ending = "\n"

    def __init__(self, name: str, rows: Iterator[Row], text_fields: Sequence[str], is_live: bool = False) -> None:
        first: list[Row] = []
        for row in islice(rows, ROWS_SEARCHED):
            first.append(row)
            if is_live and could_be_a_header(row, text_fields):
                break
        self.header_row = _header(name, first, text_fields)
        above = first.index(self.header_row)
        self.title, self._rows = first[:above], chain(first[above + 1 :], rows)
        self.header = ["" if cell is None else str(cell) for cell in self.header_row.cells]
        # Repeated column names are told apart, so that no cell is lost.
        self.keys = [key if key not in self.header[:i] else f"{key}.{i + 1}" for i, key in enumerate(self.header)]

    def rows(self) -> Iterator[Row]:
        """All but the blank ones, each as wide as the header at least."""
        width = len(self.header)
        for row in self._rows:
            if any(cell not in ("", None) for cell in row.cells[width:]):
                row = row._replace(fault=row.fault or BadRecord(f"{len(row.cells)} cells under {width} column names"))
            if row.written.strip(" \r\n") or any(str(cell).strip(" ") for cell in row.cells):
                yield row._replace(cells=[*row.cells, *[""] * (width - len(row.cells))])


def _header(name: str, rows: Sequence[Row], text_fields: Sequence[str]) -> Row:
    if not rows:
        raise RlcError(f"{name} is empty")
    candidates = [row for row in rows if could_be_a_header(row, text_fields)]
    above = rows[: rows.index(candidates[0])] if candidates else []
    # A title is narrower than its table. A row of sentences that is as wide is data, in a file with no header.
    if not candidates or any(
        _holds_a_sentence(row) and _filled(row) >= max(2, _filled(candidates[0])) for row in above
    ):
        wanted = " or ".join(text_fields)
        raise RlcError(f"{name}, line 1: no header with a column named {wanted}; name it with --text-field")
    header, *others = candidates
    if rival := next(
        (row for row in others if row.cells != header.cells and _is_rival(row, header, text_fields)), None
    ):
        columns = " or ".join(str(find_field(map(str, row.cells), text_fields)) for row in (header, rival))
        raise RlcError(
            f"{name}: lines {header.line} and {rival.line} could both be the header; "
            f"delete the title above it, or name the text's column with --text-field ({columns})"
        )
    return header


def _is_rival(row: Row, header: Row, text_fields: Sequence[str]) -> bool:
    """Under a header that has `text`, a cell such as "original" is only data."""
    own, first = (str(find_field(map(str, each.cells), text_fields)).strip().lower() for each in (row, header))
    return own != first and (first != text_fields[0].lower() or _filled(row) > _filled(header))
