"""Notices and progress. Both go to standard error, which leaves standard output to results."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

SECONDS_BETWEEN_LOG_LINES = 30
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")

_is_silent = False


def printable(text: str) -> str:
    """With control characters spelled out, so that a user's text cannot command the terminal."""
    return _CONTROL.sub(lambda char: f"\\x{ord(char[0]):02x}", text)


def notice(message: str) -> None:
    if not _is_silent:
        try:
            print(printable(message), file=sys.stderr, flush=True)
        except BrokenPipeError:  # nobody reads the notices any more, which is no reason to stop the work
            discard(sys.stderr)


def discard(stream: IO[str]) -> None:
    """Send the rest nowhere. Python would otherwise complain when it flushes on exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def silence_notices() -> None:
    """For a process that would only repeat what another says."""
    global _is_silent
    _is_silent = True


@contextmanager
def progress(description: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yield a function that takes the amount done so far. A terminal gets a bar, a log an occasional line."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(description, total=total)
            yield lambda done: bar.update(task, completed=done)
        return

    last_line = time.monotonic()

    def log(done: int) -> None:
        nonlocal last_line
        if time.monotonic() - last_line > SECONDS_BETWEEN_LOG_LINES:
            last_line = time.monotonic()
            notice(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    yield log
