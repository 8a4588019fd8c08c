"""A prepared corpus: parsed sentences and aligned references in memory-mapped Arrow files.

The folder holds `corpus.json` (format version, parser, fingerprint, shards, checksums) and the shards. It is complete
exactly when `corpus.json` exists.
"""

import hashlib
import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np
import pyarrow as pa

from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, file_digest, write_text_atomically
from rl_compress.text.align import Aligned
from rl_compress.text.sentence import Sentence

FORMAT_VERSION = 1
MANIFEST = "corpus.json"


@dataclass(frozen=True)
class Example:
    sentence: Sentence
    references: Sequence[Aligned] = ()
    id: str = ""

    @property
    def deletions(self) -> list[Aligned]:
        """The references that a mask can express, which are the ones to train on."""
        return [reference for reference in self.references if reference.is_deletion]


def write_shard(path: Path, examples: Sequence[Example]) -> None:
    sentences = [example.sentence for example in examples]
    names = sorted({name for sentence in sentences for name in (*sentence.tags, *sentence.deps)})
    code = {name: index for index, name in enumerate(names)}
    numbers, codes = pa.list_(pa.int32()), pa.list_(pa.uint8() if len(names) < 256 else pa.uint16())
    columns = {
        "id": pa.array([example.id for example in examples], pa.string()),
        "text": pa.array([sentence.text for sentence in sentences], pa.string()),
        "starts": pa.array([[start for start, _ in sentence.spans] for sentence in sentences], numbers),
        "ends": pa.array([[end for _, end in sentence.spans] for sentence in sentences], numbers),
        "heads": pa.array([sentence.heads for sentence in sentences], numbers),
        "tags": pa.array([[code[tag] for tag in sentence.tags] for sentence in sentences], codes),
        "deps": pa.array([[code[dep] for dep in sentence.deps] for sentence in sentences], codes),
        "references": pa.array([[r.text for r in example.references] for example in examples], pa.list_(pa.string())),
        "fields": pa.array([[r.field for r in example.references] for example in examples], pa.list_(pa.string())),
        "extra_words": pa.array([[r.extra_words for r in example.references] for example in examples], numbers),
        # The masks of a sentence's references, end to end.
        "masks": pa.array([[int(k) for r in e.references for k in r.mask] for e in examples], pa.list_(pa.uint8())),
    }
    batch = pa.record_batch(columns, metadata={"labels": json.dumps(names)})
    with atomic_path(path) as partial, partial.open("wb") as file, pa.ipc.new_file(file, batch.schema) as writer:
        writer.write_batch(batch)


def write_manifest(folder: Path, shards: Sequence[str], parser: str, fingerprint: str) -> None:
    manifest: dict[str, object] = {
        "format_version": FORMAT_VERSION,
        "parser": parser,
        "fingerprint": fingerprint,
        "shards": shards,
    }
    manifest["checksums"] = {name: file_digest(folder / name) for name in shards}
    write_text_atomically(folder / MANIFEST, json.dumps(manifest, indent=1) + "\n")


class Shard:
    def __init__(self, path: Path, checksum: str | None) -> None:
        self.path = path
        try:
            if checksum and file_digest(path) != checksum:
                raise OSError("its checksum is wrong")
            self._batch = pa.ipc.open_file(pa.memory_map(str(path))).get_batch(0)
        except (pa.ArrowException, OSError) as error:
            raise RlcError(f"{path} is missing or damaged ({error}); prepare the corpus again") from error
        self._names = json.loads(self._batch.schema.metadata[b"labels"])
        # Slicing NumPy views of the file is far quicker than asking Arrow for Python values.
        self._lists = {
            name: (self._batch[name].offsets.to_numpy(), self._batch[name].values.to_numpy())
            for name in ("starts", "ends", "heads", "tags", "deps", "extra_words", "masks")
        }
        self._texts, self._ids, self._references = (self._batch[name] for name in ("text", "id", "references"))
        self._fields = self._batch["fields"] if "fields" in self._batch.schema.names else None  # older shards lack it
        self.lengths = np.diff(self._lists["starts"][0])
        offsets, extra_words = self._lists["extra_words"]
        self.reference_counts = np.diff(offsets)
        self.deletion_counts = np.diff(np.r_[0, np.cumsum(extra_words == 0)][offsets])

    def _row(self, column: str, row: int) -> list[int]:
        offsets, values = self._lists[column]
        return values[offsets[row] : offsets[row + 1]].tolist()

    def __getitem__(self, row: int) -> Example:
        sentence = Sentence(
            self._texts[row].as_py(),
            list(zip(self._row("starts", row), self._row("ends", row), strict=True)),
            [self._names[code] for code in self._row("tags", row)],
            [self._names[code] for code in self._row("deps", row)],
            self._row("heads", row),
        )
        kept, size = list(map(bool, self._row("masks", row))), len(sentence)
        texts, extra_words = self._references[row].as_py(), self._row("extra_words", row)
        fields = [""] * len(texts) if self._fields is None else self._fields[row].as_py()
        references = [
            Aligned(text, kept[i * size : (i + 1) * size], extra_words[i], fields[i]) for i, text in enumerate(texts)
        ]
        return Example(sentence, references, self._ids[row].as_py())


class Corpus:
    """A sequence of examples that stay on disk until they are asked for."""

    def __init__(self, shards: Sequence[Shard], parser: str, fingerprint: str, rows: np.ndarray | None = None) -> None:
        self.shards = shards
        self.parser = parser
        self.fingerprint = fingerprint
        self._shard_starts = [0, *accumulate(len(shard.lengths) for shard in shards)]
        self._rows = np.arange(self._shard_starts[-1]) if rows is None else rows
        self.lengths = np.concatenate([shard.lengths for shard in shards])[self._rows]
        self.reference_counts = np.concatenate([shard.reference_counts for shard in shards])[self._rows]
        self.deletion_counts = np.concatenate([shard.deletion_counts for shard in shards])[self._rows]

    @classmethod
    def open(cls, folder: Path) -> "Corpus":
        try:
            manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
            if manifest["format_version"] > FORMAT_VERSION:
                raise RlcError(
                    f"{folder} has corpus format {manifest['format_version']}; upgrade rl-compress to open it"
                )
            checksums = manifest.get("checksums", {})  # the first release stored none
            shards = [Shard(folder / name, checksums.get(name)) for name in manifest["shards"]]
            return cls(shards, manifest["parser"], manifest["fingerprint"])
        except FileNotFoundError:
            raise RlcError(f"{folder} is not a complete prepared corpus: it has no {MANIFEST}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise RlcError(f"{folder / MANIFEST} is damaged ({error}); prepare the corpus again") from error

    @classmethod
    def join(cls, parts: Sequence["Corpus"]) -> "Corpus":
        """End to end."""
        if len(parts) == 1:
            return parts[0]
        if len(parsers := {part.parser for part in parts}) > 1:
            raise RlcError(f"these corpora come from different parsers: {', '.join(sorted(parsers))}")
        fingerprint = hashlib.sha256("".join(part.fingerprint for part in parts).encode()).hexdigest()
        starts = accumulate((part._shard_starts[-1] for part in parts), initial=0)
        rows = np.concatenate([start + part._rows for part, start in zip(parts, starts, strict=False)])
        return cls([shard for part in parts for shard in part.shards], parts[0].parser, fingerprint, rows)

    def select(self, indices: np.ndarray) -> "Corpus":
        """The examples at `indices`, or where a boolean array is true."""
        rows = self._rows[indices]
        fingerprint = hashlib.sha256(self.fingerprint.encode() + rows.astype("<i8").tobytes()).hexdigest()
        return Corpus(self.shards, self.parser, fingerprint, rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: int) -> Example:
        row = int(self._rows[index])
        shard = bisect_right(self._shard_starts, row) - 1
        return self.shards[shard][row - self._shard_starts[shard]]

    def __iter__(self) -> Iterator[Example]:
        return (self[index] for index in range(len(self)))

    def describe(self) -> str:
        references, aligned = int(self.reference_counts.sum()), int(self.deletion_counts.sum())
        summary = f"{len(self):,} sentences"
        if not references:
            return f"{summary}, no references"
        return f"{summary}, {aligned:,} of {references:,} references aligned ({aligned / references:.1%})"
