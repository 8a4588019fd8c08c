"""Spreading work over processes."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from rl_compress.errors import RlcError
from rl_compress.startup import collect_garbage_rarely

Job = TypeVar("Job")
Result = TypeVar("Result")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_in_order(function: Callable[[Job], Result], jobs: Iterable[Job], workers: int) -> Iterator[tuple[Job, Result]]:
    """Each job with its result. Unlike a pool's own map, it reads only a few jobs ahead, so memory stays flat."""
    if workers == 1:
        return ((job, function(job)) for job in jobs)
    return _map_in_processes(function, jobs, workers)


def _map_in_processes(
    function: Callable[[Job], Result], jobs: Iterable[Job], workers: int
) -> Iterator[tuple[Job, Result]]:
    import multiprocessing  # slow enough to show in `rlc --help`
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    pending: deque[tuple[Job, Future[Result]]] = deque()
    try:
        with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker) as pool:
            for job in jobs:
                pending.append((job, pool.submit(function, job)))
                if len(pending) > workers + 1:
                    done, future = pending.popleft()
                    yield done, future.result()
            yield from ((job, future.result()) for job, future in pending)
    except BrokenExecutor as error:
        raise RlcError("a worker process was killed, perhaps for lack of memory; try --workers 1") from error


def _start_worker() -> None:
    import multiprocessing

    os.environ["OMP_NUM_THREADS"] = "1"
    collect_garbage_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl-C, once

    def end_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
