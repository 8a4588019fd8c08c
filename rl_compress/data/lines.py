"""Turning a file, gzipped or not, into text."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import cast

import webencodings

from rl_compress.errors import RlcError

STDIN = Path("-")

_GZIP_MAGIC = b"\x1f\x8b"
_CHUNK_BYTES = 1 << 16
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_NOT_TEXT = {
    "a PDF": ".pdf",
    "a word processor's file": ".doc .docx .odt .rtf .pages",
    "a kind of workbook that is not read": ".xls .xlsb .xlsm .ods .numbers",
    "a presentation": ".ppt .pptx .odp",
    "an archive": ".zip .tar .tgz .bz2 .xz .zst .7z .rar .epub",
    "a picture or a recording": ".png .jpg .jpeg .gif .webp .tiff .mp3 .mp4 .wav .mkv .mov",
    "a binary data file": ".arrow .feather .npy .npz .pkl .pt .safetensors .onnx .sqlite .db",
    "a table": ".xlsx .parquet",
}


def display_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def suffix_of(path: Path) -> str:
    """Gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def binary_kind(path: Path) -> str | None:
    return next((kind for kind, suffixes in _NOT_TEXT.items() if suffix_of(path) in suffixes.split()), None)


@dataclass(frozen=True)
class WholeText:
    """With what it takes to write it back as it was saved."""

    text: str
    codec: str = "utf-8"
    mark: bytes = b""  # of the byte order

    def encoded(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec, "xmlcharrefreplace")


def read_lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Lines with their endings. Only CR and LF end a line: U+2028 and its kin belong to the record."""
    with _chunks(path, encoding) as chunks:
        texts, _ = webencodings.iter_decode(chunks, _unless_marked(encoding), "surrogateescape")
        # Files that were joined have a mark at the start of each.
        yield from (line.removeprefix("\ufeff") for line in _checked(_lines(texts), path, encoding))


def read_whole(path: Path, encoding: str = "utf-8") -> WholeText:
    with _chunks(path, encoding) as chunks:
        raw = b"".join(chunks)
        text, found = webencodings.decode(raw, _unless_marked(encoding), "surrogateescape")
    text = "".join(_checked(_lines([text]), path, encoding))
    return WholeText(text, found.codec_info.name, raw[: max(0, len(raw) - len(text.encode(found.codec_info.name)))])


def _unless_marked(encoding: str) -> webencodings.Encoding:
    """A byte order mark outranks it."""
    return webencodings.Encoding(encoding, codecs.lookup(encoding))


def _lines(texts: Iterable[str]) -> Iterator[str]:
    unfinished: list[str] = []
    for line in chain.from_iterable(io.StringIO(text, newline="") for text in texts):
        if unfinished and unfinished[-1].endswith("\r") and line != "\n":
            yield "".join(unfinished)
            unfinished = []
        unfinished.append(line)
        if line.endswith("\n"):
            yield "".join(unfinished)
            unfinished = []
    if unfinished:
        yield "".join(unfinished)


def _checked(lines: Iterable[str], path: Path, encoding: str) -> Iterator[str]:
    for number, line in enumerate(lines, 1):
        if number == 1 and line.count("\0") > max(1, len(line) // 3):
            raise RlcError(f"{display_name(path)} is not text; for UTF-16 without a mark, pass --encoding utf-16-le")
        if not line.isascii() and _UNDECODED_BYTE.search(line):
            advice = "save the file as UTF-8 or name its encoding, as in --encoding cp1252"
            raise RlcError(f"{display_name(path)}, line {number}: not valid {encoding}; {advice}")
        yield line


@contextmanager
def _chunks(path: Path, encoding: str) -> Iterator[Iterator[bytes]]:
    """Bytes as they arrive. What goes wrong in reading or decoding them becomes a message."""
    name = display_name(path)
    if kind := binary_kind(path):
        raise RlcError(f"{name} is {kind}, not text; save it as text, Markdown, HTML or CSV")
    try:
        with ExitStack() as stack:
            raw = _buffered_stdin() if path == STDIN else stack.enter_context(path.open("rb"))
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2).startswith(_GZIP_MAGIC) else raw
            yield iter(lambda: stream.read1(_CHUNK_BYTES), b"")
    except (EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise RlcError(f"{name}: damaged or truncated gzip ({error})") from error
    except (LookupError, UnicodeError) as error:
        raise RlcError(f"{name}: cannot decode as {encoding} ({error})") from error
    except OSError as error:
        raise RlcError(f"cannot read {name}: {error.strerror}") from error


def _buffered_stdin() -> io.BufferedReader:
    """A reader of our own where possible: a thread waiting on Python's would block the interpreter's exit."""
    try:
        return open(sys.stdin.fileno(), "rb", closefd=False)
    except io.UnsupportedOperation:
        return io.BufferedReader(cast(io.RawIOBase, sys.stdin.buffer))
