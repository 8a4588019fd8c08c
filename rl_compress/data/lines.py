"""Turning a file, gzipped or not, into lines of text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO, cast

from rl_compress.errors import RlcError

STDIN = Path("-")

_GZIP_MAGIC = b"\x1f\x8b"
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def has_undecoded_bytes(text: str) -> bool:
    return bool(_UNDECODED_BYTE.search(text))


def undecodable(encoding: str) -> str:
    return f"not valid {encoding}; save the file as UTF-8 or name its encoding, as in --encoding cp1252"


def read_lines(path: Path, encoding: str = "utf-8", check: bool = True) -> Iterator[str]:
    """Lines with their endings. Only CR and LF end a line: U+2028 and its kin belong to the record.

    Without `check`, the caller looks for undecoded bytes itself, and can go on past them.
    """
    name = display_name(path)
    try:
        with ExitStack() as stack:
            raw: IO[bytes] = _buffered_stdin() if path == STDIN else stack.enter_context(path.open("rb"))
            head = cast(io.BufferedReader, raw).peek(64)[:64]
            if head.startswith(_GZIP_MAGIC):
                raw = cast(IO[bytes], gzip.GzipFile(fileobj=raw))
            elif _looks_like_utf_16(head) and not codecs.lookup(encoding).name.startswith(("utf-16", "utf-32")):
                raise RlcError(f"{name}, line 1: looks like UTF-16; save it as UTF-8 or pass --encoding utf-16")
            text = io.TextIOWrapper(raw, encoding, errors="surrogateescape", newline="")
            stack.callback(text.detach)
            for number, line in enumerate(text, 1):
                if check and has_undecoded_bytes(line):
                    raise RlcError(f"{name}, line {number}: {undecodable(encoding)}")
                yield line.removeprefix("\ufeff")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RlcError(f"{name}: damaged or truncated gzip ({error})") from error
    except (LookupError, UnicodeError) as error:
        raise RlcError(f"{name}: cannot decode as {encoding} ({error})") from error
    except OSError as error:
        raise RlcError(f"cannot read {name}: {error.strerror}") from error


def _looks_like_utf_16(head: bytes) -> bool:
    return head[:2] in (codecs.BOM_LE, codecs.BOM_BE) or head.count(0) > max(1, len(head) // 3)


def _buffered_stdin() -> IO[bytes]:
    """A reader of our own where possible: a thread waiting on Python's would block the interpreter's exit."""
    try:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    except io.UnsupportedOperation:
        return io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
