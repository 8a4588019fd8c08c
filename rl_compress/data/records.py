"""A record as read from a file, and finding its text and references among named fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rl_compress.text.sentence import Mask

TEXT_FIELDS = ("text", "sentence", "source", "original")
REFERENCE_FIELDS = tuple(
    "compression compressions summary summaries target targets compressed reference references".split()
)
MAX_RECORD_CHARS = 1_000_000


class BadRecord(Exception):
    """One record is unusable; the rest of its file may be fine."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None  # text, jsonl, csv or tsv; by default from the file's name and first line
    text_field: str | None = None
    reference_fields: tuple[str, ...] = ()
    label_files: tuple[Path, ...] = ()  # one file of 0/1 rows per annotator, for a file of tokenised sentences
    encoding: str = "utf-8"
    read_references: bool = True


@dataclass(frozen=True)
class Record:
    text: str
    line: int = 0
    id: str = ""
    tokens: Sequence[str] | None = None  # the dataset's own tokens
    labels: Sequence[Mask] = ()  # references as masks over `tokens`
    references: Sequence[str] = ()  # references as text
    fields: dict[str, Any] = field(default_factory=dict)  # everything that the file held, untouched
    error: str | None = None
    reference_fields: Sequence[str] = ()  # of each reference, where the options name them


def find_field(names: Iterable[str], candidates: Iterable[str]) -> str | None:
    """The first candidate among `names`, whatever its letter case."""
    spellings = {name.strip().lower(): name for name in reversed(list(names))}
    return next((spellings[candidate.lower()] for candidate in candidates if candidate.lower() in spellings), None)


def record_from_fields(fields: dict[str, Any], line: int, options: ReadOptions, text_fields: Sequence[str]) -> Record:
    identifier = str(fields.get(find_field(fields, ["id"]) or "", ""))
    name = find_field(fields, text_fields)
    tokens = fields.get("tokens")
    if tokens is not None and (name is None or "labels" in fields):
        if not isinstance(tokens, list) or not all(isinstance(token, str) and token.strip() for token in tokens):
            raise BadRecord("`tokens` must be a list of non-empty strings")
        labels = _label_rows(fields.get("labels"), len(tokens)) if options.read_references else []
        text = _text(fields[name], name) if name else _text(" ".join(tokens), "tokens")
        references, names = ([], []) if labels else _references(fields, options)
        return Record(text, line, identifier, tokens, labels, references, fields, reference_fields=names)
    if name is None:
        raise BadRecord(
            f"no field named {' or '.join(text_fields)} among {', '.join(fields)}; name it with --text-field"
        )
    text, (references, names) = _text(fields[name], name), _references(fields, options)
    return Record(text, line, identifier, references=references, fields=fields, reference_fields=names)


def label_row(row: Sequence[Any], tokens: int) -> Mask:
    if any(label not in (0, 1, "0", "1") for label in row):
        raise BadRecord("labels must be 0 or 1")
    if len(row) != tokens:
        raise BadRecord(f"{len(row)} labels for {tokens} tokens")
    return [label in (1, "1") for label in row]


def _label_rows(labels: Any, tokens: int) -> list[Mask]:
    if labels is None:
        return []
    if not isinstance(labels, list):
        raise BadRecord("`labels` must be a list of 0 and 1, or one such list per annotator")
    rows = labels if labels and all(isinstance(row, list) for row in labels) else [labels]
    return [label_row(row, tokens) for row in rows]


def _text(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise BadRecord(f"`{name}` must be text, not {'null' if value is None else type(value).__name__}")
    if len(value) > MAX_RECORD_CHARS:
        raise BadRecord(f"`{name}` has {len(value):,} characters; the limit is {MAX_RECORD_CHARS:,}")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise BadRecord(f"`{name}` holds half of a surrogate pair") from None
    return value


def _references(fields: dict[str, Any], options: ReadOptions) -> tuple[list[str], list[str]]:
    """The references, and for each the option that names its field, if one does."""
    if not options.read_references:
        return [], []
    names = [find_field(fields, [name]) for name in options.reference_fields]
    if None in names:
        raise BadRecord(f"no field named {options.reference_fields[names.index(None)]} among {', '.join(fields)}")
    found = []
    for name, asked in zip(
        names or [find_field(fields, REFERENCE_FIELDS)], options.reference_fields or [""], strict=True
    ):
        if name:
            values = fields[name] if isinstance(fields[name], list) else [fields[name]]
            found += [(value, asked) for value in values if value is not None and _text(value, name).strip()]
    return [reference for reference, _ in found], [asked for _, asked in found]
