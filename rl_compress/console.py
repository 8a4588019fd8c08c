"""Notices and progress. Both go to standard error, which leaves standard output to results."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS_BETWEEN_LOG_LINES = 30

_is_silent = False


def notice(message: str) -> None:
    if not _is_silent:
        print(message, file=sys.stderr, flush=True)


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
