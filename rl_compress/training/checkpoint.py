"""All that a run needs to go on exactly. Batches and noise follow from the step, so that is the sampler's state."""

from dataclasses import dataclass, field
from pathlib import Path

import torch
from torch import Tensor, nn

from rl_compress.models.files import read_header
from rl_compress.training.weights import read_tensors, save_weights


@dataclass
class Progress:
    step: int = 0
    seconds: float = 0.0
    best_score: float | None = None
    best_metrics: dict[str, float] = field(default_factory=dict)
    task_state: dict[str, float] = field(default_factory=dict)
    best_weights: dict[str, Tensor] = field(default_factory=dict)


def save_checkpoint(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer, progress: Progress) -> None:
    tensors = {f"model/{name}": tensor for name, tensor in model.state_dict().items()}
    tensors |= {f"best/{name}": tensor for name, tensor in progress.best_weights.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    counters = {name: value for name, value in vars(progress).items() if name != "best_weights"}
    save_weights(path, tensors, {"role": "checkpoint", "progress": counters})


def load_checkpoint(path: Path, model: nn.Module, optimizer: torch.optim.Optimizer) -> Progress:
    counters = read_header(path)["progress"]
    parts: dict[str, dict[str, Tensor]] = {"model": {}, "best": {}, "optimizer": {}}
    for key, tensor in read_tensors(path).items():
        part, _, name = key.partition("/")
        parts[part][name] = tensor
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in parts["optimizer"].items():
        index, _, name = key.partition("/")
        state.setdefault(int(index), {})[name] = tensor
    model.load_state_dict(parts["model"])
    optimizer.load_state_dict({"state": state, "param_groups": optimizer.state_dict()["param_groups"]})
    return Progress(**counters, best_weights=parts["best"])
