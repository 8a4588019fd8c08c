"""Blind sheets for people to rate, and reading them back from a spreadsheet."""

import json
import random
from pathlib import Path
from typing import Any

from rl_compress.data.judgements import MARKS, NO_ERROR, named_errors, scale_point, yes_or_no
from rl_compress.data.readers import RecordFile
from rl_compress.data.records import BadRecord, ReadOptions, find_field
from rl_compress.errors import RlcError
from rl_compress.evaluation.checker.errors import ERROR_CLASSES
from rl_compress.evaluation.comparison import Comparison
from rl_compress.evaluation.reparse import plain_text
from rl_compress.spreadsheets import csv_text

FORMAT_VERSION = 1
SCALES = ("readability", "informativeness")
AUTOMATIC = ("f1", "slm", "grammar", "meaning", "judge", "fluency")
ACCEPTABLE = "acceptable"
# What a sheet of each kind yields for an item.
RATED = {"scales": SCALES, "marks": (*MARKS, ACCEPTABLE), "errors": ERROR_CLASSES}

# One rater's marks: by item, then by scale or error class (1 where the error was seen).
FilledSheet = dict[str, dict[str, float]]

# No vowels and no digits, so that a spreadsheet never takes an item's code for a number, a date or a word.
_CODE_LETTERS = "bcdfghjkmnpqrstvwxz"
_HEADERS = {
    "scales": [f"{name} (1-5)" for name in SCALES],
    "marks": [f"{name} (1 or 0)" for name in MARKS],
    "errors": [f"errors ({NO_ERROR} or any of: {' '.join(ERROR_CLASSES)})"],
}


def export_sheet(comparison: Comparison, kind: str, sentences: int, seed: int) -> tuple[str, dict[str, Any]]:
    """The sheet, and the key that says which systems wrote each item. Identical outputs are rated once."""
    items: dict[tuple[int, str], dict[str, Any]] = {}
    sources = comparison.benchmark.sentences
    drawn = random.Random(seed).sample(range(len(sources)), min(sentences, len(sources)))
    for row in comparison.rows:
        run = row.runs[0]
        for index in drawn:
            # Tokenised spacing would give a system away.
            item = items.setdefault(
                (index, plain_text(sources[index], run.outputs.outputs[index])), {"sentence": index, "systems": []}
            )
            item["systems"].append(row.name)
            scores = run.scores.per_sentence
            item["automatic"] = {name: float(scores[name][index]) for name in AUTOMATIC if name in scores}
            item["errors"] = sorted({error.kind for error in run.judgements[index].errors})
    # The codes depend on the items too, so that a sheet never matches another export's key.
    rng = random.Random(f"{seed} {kind} {sorted(items)}")
    rows, key = [["item", "text", "compression", *_HEADERS[kind]]], {}
    for index, text in rng.sample(list(items), len(items)):
        code = "".join(rng.choices(_CODE_LETTERS, k=10))
        key[code] = items[index, text]
        rows.append([code, sources[index].text, text, *[""] * len(_HEADERS[kind])])
    systems = [row.name for row in comparison.rows]
    # The byte-order mark makes Excel read the file as UTF-8.
    return "\ufeff" + csv_text(rows), {"format_version": FORMAT_VERSION, "kind": kind, "systems": systems, "items": key}


def read_key(path: Path) -> dict[str, Any]:
    try:
        key = json.loads(path.read_bytes())
        if key["format_version"] > FORMAT_VERSION:
            raise RlcError(f"{path} has format {key['format_version']}; upgrade rl-compress")
        return {name: key[name] for name in ("kind", "systems", "items")}
    except (ValueError, KeyError, TypeError) as error:
        raise RlcError(f"{path} is not the key of a rating sheet ({error})") from error


def read_sheet(path: Path, key: dict[str, Any], encoding: str = "utf-8") -> FilledSheet:
    """Rows may be sorted, and columns moved or added. A blank cell is not rated."""
    ratings: FilledSheet = {}
    seen = set()
    file = RecordFile(path, ReadOptions("csv", "item", encoding=encoding, read_references=False))
    for record in file.sound_records():
        where, code = f"{path}, line {record.line}", record.text.strip().lower()
        if not any(str(value).strip() for value in record.fields.values()):
            continue
        if code not in key["items"] or code in seen:
            raise RlcError(f"{where}: the item {code!r} " + ("appears twice" if code in seen else "is not in the key"))
        seen.add(code)
        cells = {name.partition("(")[0]: str(value).strip() for name, value in record.fields.items()}
        try:
            ratings |= {code: values} if (values := _ratings(cells, key["kind"], path)) else {}
        except BadRecord as error:
            raise RlcError(f"{where}: {error}") from None
    if not ratings:
        raise RlcError(f"{path} holds no ratings yet")
    return ratings


def _ratings(cells: dict[str, str], kind: str, path: Path) -> dict[str, float]:
    given: dict[str, str] = {}
    for name in {"scales": SCALES, "marks": MARKS, "errors": ("errors",)}[kind]:
        if (column := find_field(cells, [name])) is None:
            raise RlcError(f"{path} has no column named {name}")
        given |= {name: cells[column]} if cells[column] else {}
    if kind == "scales":
        return {name: float(scale_point(cell)) for name, cell in given.items()}
    if kind == "errors":
        return {name: float(name in named_errors(cell)) for cell in given.values() for name in ERROR_CLASSES}
    marks = {name: float(yes_or_no(cell)) for name, cell in given.items()}
    return marks | ({ACCEPTABLE: min(marks.values())} if len(marks) == len(MARKS) else {})
