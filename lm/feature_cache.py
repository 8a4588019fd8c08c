"""A frozen encoder's word features on disk, so that every epoch, and every head trained on it, reuses them."""

import hashlib
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from rl_compress.errors import RlcError
from rl_compress.files import cache_dir
from rl_compress.text.sentence import Sentence


class FeatureCache:
    def __init__(self, digest: str) -> None:
        self._path = cache_dir() / "features" / f"{digest}.sqlite"
        self._path.parent.mkdir(parents=True, exist_ok=True)

    def features(self, sentences: Sequence[Sentence], compute: Callable[[Sequence[Sentence]], Tensor]) -> Tensor:
        """[sentences, tokens, width] on the CPU, at half precision's accuracy whether or not they were cached."""
        keys = [hashlib.sha256("\n".join(sentence.tokens).encode()).digest() for sentence in sentences]
        with self._database() as database:
            rows = [database.execute("SELECT value FROM features WHERE key = ?", (key,)).fetchall() for key in keys]
            stored = {index: row[0][0] for index, row in enumerate(rows) if row}
            if missing := [index for index in range(len(keys)) if index not in stored]:
                computed = compute([sentences[index] for index in missing]).half().cpu()
                for index, row in zip(missing, computed, strict=True):
                    stored[index] = row[: len(sentences[index])].numpy().tobytes()
                new_rows = [(keys[index], stored[index]) for index in missing]
                database.executemany("INSERT OR REPLACE INTO features VALUES (?, ?)", new_rows)
        unpadded = [
            torch.frombuffer(bytearray(stored[i]), dtype=torch.half).view(len(s), -1) for i, s in enumerate(sentences)
        ]
        return pad_sequence(unpadded, batch_first=True).float()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as database, database:
                database.execute("PRAGMA synchronous = OFF")
                database.execute("CREATE TABLE IF NOT EXISTS features (key BLOB PRIMARY KEY, value BLOB)")
                yield database
        except sqlite3.DatabaseError as error:
            raise RlcError(f"cannot use the cached features in {self._path} ({error}); it is safe to delete") from error
