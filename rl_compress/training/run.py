"""The run folder: finding and locking it, its config and its provenance."""

import json
import platform
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import torch
import yaml

from rl_compress.errors import RlcError
from rl_compress.files import exclusive, write_text_atomically
from rl_compress.models.files import FIRST_MODELS, MODEL_FILE, bundled_name, read_header
from rl_compress.training.config import Config, TrainingConfig, merged, read_config, validate

RUNS = Path("runs")
CONFIG_FILE, INFO_FILE = "config.yaml", "run.json"
CHECKPOINT_FILE = "checkpoint.safetensors"
WARM_START = "warm-start"
# For each fingerprint that a run records of a model: the setting that names the model, and its role.
_MODEL_INPUTS = {
    "evaluator": ("slm", "evaluator"),
    "starting evaluator": ("init", "evaluator"),
    "starting policy": ("init", "policy"),
    "teacher": ("teacher", "policy"),
}


@dataclass(frozen=True)
class RunOptions:
    """How one invocation runs. None of it changes the result, so none of it is in the config."""

    out: Path
    resume: bool = False
    device: str = "auto"
    deadline: float | None = None  # on the clock of time.monotonic
    trust_code: bool = False


def new_run_folder(prefix: str) -> Path:
    return RUNS / f"{prefix}-{time.strftime('%Y%m%d-%H%M%S')}"


def read_info(folder: Path) -> dict[str, Any]:
    """Empty where the folder is not a run."""
    try:
        return json.loads((folder / INFO_FILE).read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return {}


def runs_newest_first(section: str) -> list[Path]:
    """The runs of one trainer directly under runs/."""
    found = [path for path in RUNS.glob(f"*/{INFO_FILE}") if read_info(path.parent).get("trainer") == section]
    return [path.parent for path in sorted(found, key=lambda path: -path.stat().st_mtime)]


def resumed_header(options: RunOptions) -> dict[str, Any]:
    """The header of the model that is being resumed; empty for a new run.

    Its vocabulary must be used again, as today's tokenizer might find another in the same files.
    """
    is_under_way = options.resume and all((options.out / name).exists() for name in (CHECKPOINT_FILE, MODEL_FILE))
    return read_header(options.out / MODEL_FILE) if is_under_way else {}


def refuse_to_overwrite(options: RunOptions) -> None:
    folder = options.out
    occupied = folder.is_file() or (folder.exists() and any(folder.iterdir()))
    if occupied and not options.resume:
        raise RlcError(f"{folder} already exists; pass --resume to go on with it, or choose another --out")


def stored_config(kind: type[Config], folder: Path) -> Config:
    """The config that a run began with, in today's terms."""
    section = kind.always_stored | read_config(folder / CONFIG_FILE)[kind.section]
    if section.get("init") == "random" and not section.get("policy"):  # later runs record it
        section["policy"] = "birnn"
    return _with_bundled_models_of(folder, validate(kind, section, kind.section))


def _with_bundled_models_of(folder: Path, config: Config) -> Config:
    recorded = read_info(folder).get("fingerprints", {})
    names = {
        setting: bundled_name(recorded[name], role, getattr(config, setting))
        for name, (setting, role) in _MODEL_INPUTS.items()
        if name in recorded and getattr(config, setting, None) in FIRST_MODELS
    }
    return config.model_copy(update=names)


def resumed_config(asked: Mapping[str, Any], stored: Config, folder: Path) -> Config:
    """Files may have moved: their fingerprints are checked later. Any other change would make it another run."""
    changes = {name: value for name, value in asked.items() if value not in (None, [])}
    moved: dict[str, Any] = {
        name: changes.pop(name) for name in ("data", "dev", "slm", "reward_model", "init", "teacher") if name in changes
    }
    before = stored.model_dump()
    for name, value in merged(before, changes).items():
        if value != before[name]:
            raise RlcError(f"cannot resume {folder} with {name}={changes[name]}: it began with {before[name]}")
    return _with_bundled_models_of(folder, stored.model_copy(update=moved))


def hardware(device: torch.device) -> str:
    if device.type == "cuda":
        return torch.cuda.get_device_name(device)
    return f"{platform.machine()} CPU, {torch.get_num_threads()} thread(s)"


class Run:
    """A run folder, held by the one process that writes to it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.info = read_info(folder)

    @classmethod
    @contextmanager
    def locked(cls, folder: Path) -> Iterator["Run"]:
        folder.mkdir(parents=True, exist_ok=True)
        with exclusive(folder):
            for abandoned in folder.glob("*.partial"):  # by a process that was killed
                abandoned.unlink()
            yield cls(folder)

    def begin(self, config: TrainingConfig, fingerprints: Mapping[str, str], device: torch.device) -> None:
        """Record what the run is made from or, on resuming, check that it is the same."""
        for name, fingerprint in self.info.get("fingerprints", {}).items():
            if fingerprints.get(name) != fingerprint:
                raise RlcError(f"cannot resume {self.folder}: its {name} has changed since the run began")
        self.write_config(config)
        versions = {"python": platform.python_version()}
        versions |= {package: metadata.version(package) for package in ("rl-compress", "torch", "numpy")}
        self.update(versions=versions, hardware=hardware(device), fingerprints=fingerprints)

    def write_config(self, config: TrainingConfig, *others: TrainingConfig, complete: bool = True) -> None:
        """Unless `complete`, defaults are left out: those of the policy are not known yet."""
        resolved = read_config(self.folder / CONFIG_FILE) if (self.folder / CONFIG_FILE).exists() else {}
        for each in (config, *others):
            resolved[each.section] = each.model_dump(mode="json", exclude_unset=not complete)
            resolved[each.section] |= each.model_dump(mode="json", include=set(each.always_stored))
        write_text_atomically(self.folder / CONFIG_FILE, yaml.safe_dump(resolved, sort_keys=False))
        self.update(trainer=config.section, finished=self.info.get("finished", False))

    def update(self, **facts: Any) -> None:
        self.info |= facts
        write_text_atomically(self.folder / INFO_FILE, json.dumps(self.info, indent=1) + "\n")
