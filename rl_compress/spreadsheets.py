"""Writing CSV whose text a spreadsheet shows as text."""

import csv
import io
from collections.abc import Iterable

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_text_cell(text: str) -> str:
    """A spreadsheet would otherwise run a cell that starts like a formula."""
    return "'" + text if text.lstrip(" ").startswith(_FORMULA_STARTS) else text


def csv_row(cells: Iterable[object], delimiter: str = ",", line_ending: str = "\r\n") -> str:
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\r\n").writerow(cells)  # so that CR and LF both get quoted
    return buffer.getvalue().removesuffix("\r\n") + line_ending


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    return "".join(csv_row(as_text_cell(cell) if isinstance(cell, str) else cell for cell in row) for row in rows)
