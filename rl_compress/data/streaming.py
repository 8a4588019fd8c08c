"""Batching a stream."""

import queue
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

# Long enough for a quick source to produce its next item, too short for a person to notice.
_PATIENCE_SECONDS = 0.01


@dataclass(frozen=True)
class _End:
    error: BaseException | None = None


def chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


def available_batches(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    """Up to `size` items at a time: whatever has arrived. A thread reads `items`, at most one batch ahead."""
    arrived: queue.Queue[Item | _End] = queue.Queue(size)
    abandoned = threading.Event()

    def read() -> None:
        try:
            for item in items:
                arrived.put(item)
                if abandoned.is_set():
                    return
            arrived.put(_End())
        except BaseException as error:
            arrived.put(_End(error))

    threading.Thread(target=read, daemon=True).start()
    try:
        batch: list[Item] = []
        while True:
            try:
                item = arrived.get(timeout=_PATIENCE_SECONDS if batch else None)
            except queue.Empty:
                yield batch
                batch = []
                continue
            if isinstance(item, _End):
                if batch:
                    yield batch
                if item.error:
                    raise item.error
                return
            batch.append(item)
            if len(batch) == size:
                yield batch
                batch = []
    finally:
        abandoned.set()
        while not arrived.empty():  # frees the reader if it is waiting for room
            arrived.get()
