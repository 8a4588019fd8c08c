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

from rl_compress.data.lines import STDIN, binary_kind
from rl_compress.data.readers import BINARY_FORMATS
from rl_compress.errors import RlcError
from rl_compress.files import exclusive, keep_permissions, naming_failures, write_text_atomically

_STDOUT = Path("-")
_RUN_FILES = ("run.json", "config.yaml", "corpus.json")


def check_output(output: Path | None, inputs: Iterable[str | Path | None], takes_tables: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or that is an input. None is standard output.

    An input may be the folder of a run or a corpus.
    """
    targets: list[Any] = [sys.stdout]
    if output and output != _STDOUT:
        if output.is_dir() or not output.parent.is_dir():
            cause = "it is a folder" if output.is_dir() else f"there is no folder {output.parent}"
            raise RlcError(f"cannot write {output}: {cause}")
        if (kind := binary_kind(output)) and not (takes_tables and output.suffix.lower()[1:] in BINARY_FORMATS):
            raise RlcError(f"cannot write {output}: its name is that of {kind}, and this output is text")
        targets = [output, _partial_of(output)]
    written = set(map(_file_identity, targets)) - {None}
    paths = list(map(Path, filter(None, inputs)))
    for path in [*paths, *(file for folder in paths if folder.is_dir() for file in _stored_files(folder))]:
        if _file_identity(sys.stdin if path == STDIN else path) in written:
            raise RlcError(f"{output or 'standard output'} is also an input; write to another file")


def _stored_files(folder: Path) -> Iterator[Path]:
    return (file for file in folder.iterdir() if file.suffix in (".safetensors", ".arrow") or file.name in _RUN_FILES)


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
        self.stream, self._is_gzip = stream, is_gzip

    def write(self, text: str | bytes, statuses: Iterable[str] = ()) -> None:
        # A JSON record may spell out half of a surrogate pair, which then comes back as it was spelled.
        encoded = text if isinstance(text, bytes) else text.encode(errors="backslashreplace")
        self.stream.write(gzip.compress(encoded, mtime=0) if self._is_gzip else encoded)  # gzip members may be joined
        self.stream.flush()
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

    def write(self, text: str | bytes, statuses: Iterable[str] = ()) -> None:
        super().write(text, statuses)
        if self.counts:
            done = {"job": self._job, "bytes": self.stream.tell(), "counts": self.counts}
            write_text_atomically(self._progress, json.dumps(done))


@contextmanager
def open_output(path: Path | None, job: str | None = None) -> Iterator[Output]:
    """A file grows as FILE.partial, and becomes FILE at the end.

    `job` identifies the input and every setting. With one, progress is kept in FILE.partial.json for resuming.
    """
    if path is None or path == _STDOUT:
        yield Output(sys.stdout.buffer)
    elif _is_stream(path):
        with naming_failures(path), path.open("ab") as stream:
            yield Output(stream)
    else:
        partial, is_gzip = _partial_of(path), path.suffix.lower() == ".gz"
        progress = Path(f"{partial}.json")
        with exclusive(path), naming_failures(path):
            if not job:
                progress.unlink(missing_ok=True)
            with partial.open("ab" if job else "wb") as stream:
                keep_permissions(path, partial)
                yield _ResumableOutput(stream, is_gzip, progress, job) if job else Output(stream, is_gzip)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(path.resolve())
            progress.unlink(missing_ok=True)
