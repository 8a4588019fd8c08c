"""Where a command's results go: standard output, or a file that appears only once it is complete."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, write_text_atomically


def refuse_to_write_over(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    if output and output.exists():
        for path in filter(None, inputs):
            if Path(path).exists() and output.samefile(path):
                raise RlcError(f"{output} is also an input; write to another file")
    if output and not output.parent.is_dir():
        raise RlcError(f"cannot write {output}: there is no folder {output.parent}")


@contextmanager
def open_output(path: Path | None) -> Iterator[IO[str]]:
    if path is None:
        yield sys.stdout
        return
    with (
        atomic_path(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


class ResumableOutput:
    """Grows as FILE.partial, with its progress in FILE.partial.json, and becomes FILE at the end.

    `job` identifies the input and every setting. The same job goes on where it stopped; any other starts afresh.
    """

    def __init__(self, path: Path | None, job: str | None) -> None:
        self.counts: Counter[str] = Counter()  # records written, by status
        self._path, self._job = path, job
        self.is_fresh, self.is_file = True, path is not None
        if path is None:
            return
        self._partial, self._progress = Path(f"{path}.partial"), Path(f"{path}.partial.json")
        try:
            saved = json.loads(self._progress.read_text(encoding="utf-8"))
            self.is_fresh = not (job and saved["job"] == job and self._partial.stat().st_size >= saved["bytes"])
        except (OSError, ValueError, KeyError):
            saved = {}
        if not self.is_fresh:
            self.counts.update(saved["counts"])
        with self._partial.open("ab") as file:
            file.truncate(0 if self.is_fresh else saved["bytes"])

    def write(self, text: str, statuses: Iterable[str] = ()) -> None:
        self.counts.update(statuses)
        encoded = text.encode(errors="backslashreplace")  # a bad record may hold bytes that were not decoded
        if self._path is None:
            sys.stdout.write(encoded.decode())
            sys.stdout.flush()
            return
        with self._partial.open("ab") as file:
            file.write(encoded)
            size = file.tell()
        write_text_atomically(self._progress, json.dumps({"job": self._job, "bytes": size, "counts": self.counts}))

    def finish(self) -> None:
        if self._path:
            self._partial.replace(self._path)
            self._progress.unlink(missing_ok=True)
