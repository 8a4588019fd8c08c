"""Where a command's results go: a stream, or a file that appears only once it is complete."""

import gzip
import json
import os
import stat
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from rl_compress.data.lines import STDIN
from rl_compress.errors import RlcError
from rl_compress.files import exclusive, write_text_atomically

_STDOUT = Path("-")


def check_output(output: Path | None, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any work, an output that cannot be written or that is an input. None is standard output."""
    targets: list[Any] = [sys.stdout]
    if output and output != _STDOUT:
        if output.is_dir() or not output.parent.is_dir():
            cause = "it is a folder" if output.is_dir() else f"there is no folder {output.parent}"
            raise RlcError(f"cannot write {output}: {cause}")
        targets = [output, _partial_of(output)]
    written = set(map(_file_identity, targets)) - {None}
    for path in map(Path, filter(None, inputs)):
        if _file_identity(sys.stdin if path == STDIN else path) in written:
            raise RlcError(f"{output or 'standard output'} is also an input; write to another file")


def _file_identity(file: Path | IO[str]) -> tuple[int, int] | None:
    """None unless it is a regular file."""
    with suppress(OSError):
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode):
            return status.st_dev, status.st_ino
    return None


def _is_stream(path: Path) -> bool:
    """A pipe or a device, which renaming would replace. /dev/stdout is one even where it leads to a file."""
    return path.exists() and (not path.is_file() or path.is_relative_to("/dev/fd") or path.parent == Path("/dev"))


def _partial_of(path: Path) -> Path:
    return Path(f"{path.resolve()}.partial")


class Output:
    """Takes text a batch at a time, and counts the records written by their status."""

    def __init__(self, stream: IO[bytes], is_gzip: bool = False) -> None:
        self.counts: Counter[str] = Counter()
        self._stream, self._is_gzip = stream, is_gzip

    def write(self, text: str, statuses: Iterable[str] = ()) -> None:
        encoded = text.encode(errors="backslashreplace")  # a bad record may hold bytes that were not decoded
        self._stream.write(gzip.compress(encoded, mtime=0) if self._is_gzip else encoded)  # gzip members may be joined
        self._stream.flush()
        self.counts.update(statuses)


class _ResumableOutput(Output):
    """Notes its progress after each batch that holds records. The same `job` goes on from there."""

    def __init__(self, stream: IO[bytes], is_gzip: bool, progress: Path, job: str) -> None:
        super().__init__(stream, is_gzip)
        self._progress, self._job = progress, job
        size = 0
        with suppress(OSError, ValueError, KeyError, TypeError):
            saved = json.loads(progress.read_bytes())
            if saved["job"] == job and stream.tell() >= saved["bytes"]:
                size, self.counts = saved["bytes"], Counter(saved["counts"])
        stream.truncate(stream.seek(size))
        if not size:
            progress.unlink(missing_ok=True)

    def write(self, text: str, statuses: Iterable[str] = ()) -> None:
        super().write(text, statuses)
        if self.counts:
            done = {"job": self._job, "bytes": self._stream.tell(), "counts": self.counts}
            write_text_atomically(self._progress, json.dumps(done))


@contextmanager
def open_output(path: Path | None, job: str | None = None) -> Iterator[Output]:
    """A file grows as FILE.partial, and becomes FILE at the end.

    `job` identifies the input and every setting. With one, progress is kept in FILE.partial.json for resuming.
    """
    if path is None or path == _STDOUT:
        yield Output(sys.stdout.buffer)
    elif _is_stream(path):
        with path.open("ab") as stream:
            yield Output(stream)
    else:
        partial, is_gzip = _partial_of(path), path.suffix.lower() == ".gz"
        progress = Path(f"{partial}.json")
        with exclusive(path):
            if not job:
                progress.unlink(missing_ok=True)
            with partial.open("ab" if job else "wb") as stream:
                yield _ResumableOutput(stream, is_gzip, progress, job) if job else Output(stream, is_gzip)
                os.fsync(stream.fileno())
            partial.replace(path.resolve())
            progress.unlink(missing_ok=True)
