"""Excel workbooks. The table is on the sheet that was open when the file was saved."""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile
from zlib import error as DeflateError

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.utils.escape import unescape

from rl_compress.data.tables import Row
from rl_compress.errors import RlcError

_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_576


def _open(path: Path, data_only: bool) -> Any:
    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and extensions
            return openpyxl.load_workbook(file, data_only=data_only, rich_text=not data_only)
    except (BadZipFile, DeflateError, KeyError, ValueError, ParseError) as error:
        raise RlcError(f"{path} is damaged, or is not an .xlsx workbook ({error})") from error


def workbook_rows(path: Path) -> tuple[str, Iterator[Row]]:
    """With the sheet's name. A formula counts as its last value."""
    sheet = _open(path, data_only=True).active
    rows = enumerate(sheet.iter_rows(min_row=1, min_col=1, values_only=True), 1)
    return sheet.title, (Row(number, list(map(_read_cell, cells))) for number, cells in rows)


def _read_cell(value: Any) -> Any:
    return unescape(value) if isinstance(value, str) else "" if value is None else value


def write_workbook(target: IO[bytes], rows: Iterable[tuple[int, Sequence[Any]]], source: Path | None) -> None:
    """`rows` are numbered. With a `source`, they go to the right of its table, and all else in it stays."""
    book = _open(source, data_only=False) if source else openpyxl.Workbook()
    sheet = book.active
    first_column = sheet.max_column + 1 if source else 1
    for number, cells in rows:
        for column, value in enumerate(cells, first_column):
            if number > _MOST_ROWS or (isinstance(value, str) and len(value) > _LONGEST_CELL):
                raise RlcError(f"row {number:,} is too much for a workbook; write CSV, JSON Lines or Parquet")
            cell = sheet.cell(number, column, _escaped(value) if isinstance(value, str) else value)
            if isinstance(value, str):
                cell.data_type = "s"  # never a formula
    book.save(target)


def _escaped(text: str) -> str:
    return re.sub(ILLEGAL_CHARACTERS_RE, lambda char: f"_x{ord(char[0]):04X}_", text)
