"""The user's cache, and writing files so that nobody sees half of one."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rl_compress.errors import RlcError


def cache_dir() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("RLC_CACHE") or user_cache_path("rl-compress"))


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `target` only if the block finishes."""
    partial = target.with_name(f"{target.name}.{os.getpid()}.partial")
    try:
        with naming_failures(target):
            yield partial
            with partial.open("rb+") as written:
                os.fsync(written.fileno())
        keep_permissions(target, partial)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def keep_permissions(old: Path, new: Path) -> None:
    with suppress(FileNotFoundError):
        new.chmod(stat.S_IMODE(old.stat().st_mode) | stat.S_IWUSR)


@contextmanager
def naming_failures(path: Path) -> Iterator[None]:
    """A full disk's error does not say which file it stopped."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise


def write_text_atomically(target: Path, text: str) -> None:
    with atomic_path(target) as partial:
        partial.write_text(text, encoding="utf-8")


@contextmanager
def exclusive(target: Path) -> Iterator[None]:
    """Refuse to go on if another command holds `target`. The lock lives in the cache, to leave no litter."""
    from filelock import FileLock, Timeout

    locks = cache_dir() / "locks"
    locks.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(locks / hashlib.sha256(os.fsencode(target.resolve())).hexdigest()).acquire(timeout=0)
    except Timeout:
        raise RlcError(f"another command is writing to {target}") from None
    with lock:
        yield


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
