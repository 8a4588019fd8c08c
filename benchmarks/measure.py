"""Timing one piece of work in a process of its own, with the peak memory of that process and its workers."""

import json
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

import psutil


@dataclass(frozen=True)
class Measured:
    seconds: float  # of the whole process
    peak_megabytes: float
    output: str

    @property
    def result(self) -> dict[str, float]:
        """What a workload printed last, as JSON."""
        return json.loads(self.output.splitlines()[-1])


def measure(command: Sequence[object], environment: dict[str, str] | None = None) -> Measured:
    """Memory is the sum of resident sizes, so libraries that workers share count once for each."""
    started, peak = time.perf_counter(), 0
    process = psutil.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    )
    while True:
        try:
            output, errors = process.communicate(timeout=0.2)
            break
        except subprocess.TimeoutExpired:
            peak = max(peak, _resident_bytes(process))
    if process.returncode:
        raise SystemExit(f"{command} failed:\n{errors[-3000:]}")
    return Measured(time.perf_counter() - started, peak / 1e6, output)


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return sum(each.memory_info().rss for each in (process, *process.children(recursive=True)))
    except psutil.NoSuchProcess:
        return 0


def median_rate(work, repeats: int = 3) -> float:
    """`work` returns how much it did. The first call only warms up."""
    rates = []
    for _ in range(repeats + 1):
        started = time.perf_counter()
        rates.append(work() / (time.perf_counter() - started))
    return statistics.median(rates[1:])
