"""A run's curves, in metrics.jsonl and as TensorBoard events."""

import json
from collections.abc import Mapping
from pathlib import Path

from rl_compress.files import write_text_atomically

METRICS_FILE = "metrics.jsonl"


def read_metrics(folder: Path) -> list[dict[str, float]]:
    path = folder / METRICS_FILE
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True) if path.exists() else []
    return [json.loads(line) for line in lines if line.endswith("\n")]  # a killed run may leave half a line


class MetricLog:
    """Writes each value to metrics.jsonl and to TensorBoard. What was logged after `step` is forgotten."""

    def __init__(self, folder: Path, step: int) -> None:
        from torch.utils.tensorboard import SummaryWriter

        self._path = folder / METRICS_FILE
        earlier = [row for row in read_metrics(folder) if step and row["step"] <= step]
        write_text_atomically(self._path, "".join(json.dumps(row) + "\n" for row in earlier))
        self._events = SummaryWriter(str(folder / "tensorboard"), purge_step=step + 1 if step else 0, flush_secs=10)

    def write(self, step: int, values: Mapping[str, float | str]) -> None:
        numbers = {name: value for name, value in values.items() if not isinstance(value, str)}
        for name, value in values.items():
            if isinstance(value, str):
                # Indented, so that TensorBoard shows users' text as it is and not as Markdown.
                self._events.add_text(name, "\n".join(f"    {line}" for line in value.splitlines()), step)
            else:
                self._events.add_scalar(name, value, step)
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"step": step} | {name: round(value, 6) for name, value in numbers.items()}) + "\n")

    def close(self) -> None:
        self._events.close()
