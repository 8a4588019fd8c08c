"""Judgements of compressions, from records with marks or from filled rating sheets."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rl_compress.data.corpus import Corpus
from rl_compress.data.prepare import load_corpus
from rl_compress.data.readers import RecordFile
from rl_compress.data.records import REFERENCE_FIELDS, BadRecord, ReadOptions, find_field
from rl_compress.errors import RlcError
from rl_compress.text.align import align
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Mask

MARKS = ("grammatical", "faithful", "informative")
NO_ERROR = "none"
# What the other two kinds of rating sheet say about each mark.
_MARK_OF_SCALE, _LOWEST_GOOD_POINT = {"readability": "grammatical", "informativeness": "informative"}, 4
_MARK_OF_ERROR = {
    **dict.fromkeys(("finish", "stitch", "rd-pron", "verb-miss"), "grammatical"),
    **dict.fromkeys(("p-pron", "info-miss"), "informative"),
    "mean-change": "faithful",
}
_YES, _NO = r"1([.,]0+)?|y|yes|true", r"0([.,]0+)?|n|no|false"


@dataclass(frozen=True)
class Judged:
    mask: Mask
    marks: Mapping[str, bool]  # those that were given

    @property
    def is_acceptable(self) -> bool:
        return all(self.marks.values())


def yes_or_no(cell: str) -> bool:
    if not re.fullmatch(f"{_YES}|{_NO}", cell, re.IGNORECASE):
        raise BadRecord(f"a mark is 1 for yes or 0 for no, not {cell!r}")
    return bool(re.fullmatch(_YES, cell, re.IGNORECASE))


def scale_point(cell: str) -> int:
    if not re.fullmatch(r"[1-5]([.,]0+)?", cell):
        raise BadRecord(f"a rating is a whole number from 1 to 5, not {cell!r}")
    return int(cell[0])


def named_errors(cell: str) -> set[str]:
    named = set(re.findall(r"[^\s,;/]+", cell.lower().replace("_", "-"))) - {NO_ERROR}
    if unknown := named - _MARK_OF_ERROR.keys():
        raise BadRecord(f"{min(unknown)!r} is not {NO_ERROR} or one of {', '.join(_MARK_OF_ERROR)}")
    return named


def _marks(fields: Mapping[str, Any]) -> dict[str, bool]:
    cells = {name.partition("(")[0].strip().lower(): str(value).strip() for name, value in fields.items()}
    cells = {name: cell for name, cell in cells.items() if cell not in ("", "None")}
    if marks := {name: yes_or_no(cells[name]) for name in MARKS if name in cells}:
        return marks
    if "errors" in cells and "item" in cells:
        failed = {_MARK_OF_ERROR[name] for name in named_errors(cells["errors"])}
        return {name: name not in failed for name in MARKS}
    return {
        mark: scale_point(cells[name]) >= _LOWEST_GOOD_POINT for name, mark in _MARK_OF_SCALE.items() if name in cells
    }


def _rows(path: Path, options: ReadOptions) -> Iterator[tuple[str, str, dict[str, bool]]]:
    """Text, compression and marks. A row that nobody has marked is skipped."""
    for record in RecordFile(path, options).sound_records():
        try:
            marks = _marks(record.fields)
            if marks and not find_field(record.fields, options.reference_fields or REFERENCE_FIELDS):
                raise BadRecord("it has marks, but no field named compression")
        except BadRecord as error:
            raise RlcError(f"{path}, line {record.line}: {error}") from None
        if marks and record.references:
            # A sheet puts an apostrophe before text that a spreadsheet would take for a formula.
            text, compression = (re.sub(r"^'(?=[-=+@])", "", each) for each in (record.text, record.references[0]))
            yield text, compression, marks


def load_judgements(
    paths: Sequence[str], parser: str | None, options: ReadOptions
) -> tuple[Corpus, dict[str, list[Judged]]]:
    """The judged sentences, and by the text of each its judgements. Outputs that are not deletions are left out."""
    parts, judged = [], dict[str, list[Judged]]()
    for path in map(Path, paths):
        rows: dict[str, list[tuple[str, dict[str, bool]]]] = {}
        for text, compression, marks in _rows(path, options):
            rows.setdefault(text, []).append((compression, marks))
        if not rows:
            raise RlcError(f"{path} holds no judgements: each needs a text, a compression, and {' or '.join(MARKS)}")
        corpus, is_new = _parsed(list(rows), parser), []
        for example in corpus:
            sentence, punctuator = example.sentence, Punctuator(example.sentence)
            outputs = [(align(sentence, compression), marks) for compression, marks in rows[sentence.text]]
            found = [Judged(punctuator(output.mask), marks) for output, marks in outputs if output.is_deletion]
            is_new.append(bool(found) and sentence.text not in judged)
            if found:
                judged.setdefault(sentence.text, []).extend(found)
        parts.append(corpus.select(np.array(is_new)))
    return Corpus.join(parts), judged


def _parsed(texts: Sequence[str], parser: str | None) -> Corpus:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "judged-sentences.jsonl"
        path.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts), encoding="utf-8")
        return load_corpus([path], parser)
