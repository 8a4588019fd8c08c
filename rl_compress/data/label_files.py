"""References given as one file of 0/1 rows for each annotator, beside a file of tokenised sentences."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rl_compress.data.lines import read_lines
from rl_compress.data.records import BadRecord, ReadOptions, Record, label_row
from rl_compress.errors import RlcError
from rl_compress.text.sentence import Mask


def with_label_files(records: Iterator[Record], name: str, options: ReadOptions) -> Iterator[Record]:
    sentences = list(records)
    rows_by_file = {path: _rows(path, options.encoding) for path in options.label_files}
    for path, rows in rows_by_file.items():
        if len(rows) != len(sentences):
            raise RlcError(f"{path} has {len(rows):,} rows, but {name} has {len(sentences):,} sentences")
    for index, record in enumerate(sentences):
        tokens = record.tokens or record.text.split()
        labels = [_mask(path, *rows[index], len(tokens)) for path, rows in rows_by_file.items()]
        yield replace(record, tokens=tokens, labels=labels, references=())


def _rows(path: Path, encoding: str) -> list[tuple[int, str]]:
    return [(number, line) for number, line in enumerate(read_lines(path, encoding), 1) if line.strip()]


def _mask(path: Path, number: int, line: str, tokens: int) -> Mask:
    try:
        return label_row([mark for mark in "".join(line.split()) if mark not in ",;[]"], tokens)
    except BadRecord as error:
        raise RlcError(f"{path}, line {number}: {error}") from error
