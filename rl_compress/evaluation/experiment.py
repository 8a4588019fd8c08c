"""An experiment: systems trained by seed and by a grid of settings, each only if it has not been already."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any, Literal

from pydantic import NonNegativeInt

from rl_compress.console import notice
from rl_compress.errors import RlcError
from rl_compress.files import file_digest
from rl_compress.lm.pretrain import PretrainConfig, pretrain
from rl_compress.models.files import MODEL_FILE, find_model, is_bundled, is_on_hub
from rl_compress.plugins import plugin_file
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.algorithms.supervised import SupervisedConfig
from rl_compress.policies.algorithms.train_policy import train_policy
from rl_compress.policies.algorithms.train_supervised import train_supervised
from rl_compress.training.config import Settings, TrainingConfig, changed_section, merged, nested, validate
from rl_compress.training.datasets import default_data
from rl_compress.training.run import CONFIG_FILE, RunOptions, read_info, stored_config

_LONGEST_SETTING = 40  # characters, in a folder's name
_CONFIGS: dict[str, type[TrainingConfig]] = {
    "lm": PretrainConfig,
    "supervised": SupervisedConfig,
    "reinforce": ReinforceConfig,
}


class SystemSpec(Settings):
    trainer: Literal["lm", "supervised", "reinforce"]
    settings: dict[str, Any] = {}  # changes to the trainer's section; "@name" is the run of an earlier system
    grid: dict[str, list[Any]] = {}  # a system for each combination
    seeds: list[NonNegativeInt] | None = None


class Experiment(Settings):
    data: list[str] = []  # for training; by default as for any training command
    dev: list[str] = []
    seeds: list[NonNegativeInt] = [0]
    systems: dict[str, SystemSpec]


@dataclass(frozen=True)
class Job:
    system: str  # with its point of the grid
    config: TrainingConfig
    folder: Path  # ends in a digest of the config, the data and any plug-in code
    needs: tuple["Job", ...]

    @property
    def is_done(self) -> bool:
        return bool(read_info(self.folder).get("finished"))


def plan(sections: Mapping[str, Any], out: Path) -> list[Job]:
    if "experiment" not in sections:
        raise RlcError("this config has no `experiment` section")
    experiment = validate(Experiment, sections["experiment"], "experiment")
    jobs: list[Job] = []
    for name, spec in experiment.systems.items():
        for point, seed in product(_grid_points(spec.grid), spec.seeds or experiment.seeds):
            changes = merged({"data": experiment.data, "dev": experiment.dev, "seed": seed}, spec.settings)
            for key, value in point.items():
                changes = merged(changes, nested(key, value))
            needs: list[Job] = []
            changes = _with_runs(changes, seed, jobs, needs)
            config = validate(_CONFIGS[spec.trainer], changed_section(sections.get(spec.trainer, {}), changes), name)
            if isinstance(config, ReinforceConfig) and config.needs_evaluator and not config.slm:
                raise RlcError(f"the system {name} must name its evaluator: `slm: bundled`, a run, or @system")
            system = name + "".join(f" {key}={value}" for key, value in point.items())
            digest = _digest(config, sections, {str(job.folder) for job in needs})
            jobs.append(Job(system, config, _folder(out, name, point, f"seed{seed}-{digest}"), tuple(needs)))
    return jobs


def _folder(out: Path, name: str, point: Mapping[str, Any], ending: str) -> Path:
    """Named by what varies. The first release left that out, and its runs are still found."""
    if (plain := out / f"{name}-{ending}").exists():
        return plain
    varied = (re.sub(r"[^\w.=+]+", "_", f"{key}={value}").strip("_")[:_LONGEST_SETTING] for key, value in point.items())
    return out / "-".join([name, *varied, ending])


def _grid_points(grid: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(grid, values, strict=True)) for values in product(*grid.values()))


def _with_runs(value: Any, seed: int, earlier: list[Job], needs: list[Job]) -> Any:
    """Replace each "@name" by that system's run with the same seed, or else its first."""
    if isinstance(value, dict):
        return {key: _with_runs(inner, seed, earlier, needs) for key, inner in value.items()}
    if not (isinstance(value, str) and value.startswith("@")):
        return value
    runs = [job for job in earlier if job.system == value[1:]]
    if not runs:
        raise RlcError(f"{value} is not an earlier system of the experiment")
    needs.append(next((job for job in runs if job.config.seed == seed), runs[0]))
    return str(needs[-1].folder)


def _digest(config: TrainingConfig, sections: Mapping[str, Any], own_runs: set[str]) -> str:
    """Files count by their content. The experiment's own runs count by their names, which end in their digests."""

    def contents(value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: contents(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [contents(inner, key) for inner in value]
        if key not in ("data", "dev", "init", "slm", "reward_model", "teacher", "encoder", "vectors") or not isinstance(
            value, str
        ):
            return value
        if value in own_runs:
            return Path(value).name
        if is_bundled(value) or is_on_hub(value):
            role = "evaluator" if key == "slm" or config.section == "lm" else "policy"
            return file_digest(find_model(value, "judge" if key == "reward_model" else role)[0])
        files = [
            path for path in (Path(value), Path(value) / MODEL_FILE, Path(value) / "corpus.json") if path.is_file()
        ]
        if key in ("data", "dev") and not files:
            raise RlcError(f"{value} does not exist")
        return file_digest(files[0]) if files else value

    described = config.model_dump(mode="json", exclude_unset=True) | {"data": config.data or default_data()[0]}
    warm_start = sections.get("supervised") if config.section == "reinforce" and not config.init else None
    plugins = [file_digest(plugin_file(name)) for name in config.plugins()]
    facts = json.dumps([contents(described), warm_start, plugins], sort_keys=True)
    return hashlib.sha256(facts.encode()).hexdigest()[:10]


def with_prerequisites(jobs: list[Job], systems: tuple[str, ...]) -> list[Job]:
    """The jobs of the named systems, and those that they start from."""
    wanted = [job for job in jobs if job.system in systems or job.system.partition(" ")[0] in systems]
    if unknown := set(systems) - {name for job in wanted for name in (job.system, job.system.partition(" ")[0])}:
        raise RlcError(f"the experiment has no system {', '.join(sorted(unknown))}")
    for job in wanted:
        wanted.extend(job.needs)
    return [job for job in jobs if job in wanted]


def run_job(job: Job, sections: Mapping[str, Any], device: str, deadline: float | None) -> None:
    if job.is_done:
        return
    notice(f"Training {job.system}, seed {job.config.seed}")
    options = RunOptions(job.folder, (job.folder / CONFIG_FILE).exists(), device, deadline, trust_code=True)
    config = job.config
    if options.resume:
        began_with = stored_config(type(config), job.folder)
        config = config.model_copy(update=began_with.model_dump(include={*config.always_stored, "policy"}))
    if isinstance(config, PretrainConfig):
        pretrain(config, options)
    elif isinstance(config, SupervisedConfig):
        train_supervised(config, options)
    elif isinstance(config, ReinforceConfig):
        train_policy(config, options, sections.get("supervised", {}))
