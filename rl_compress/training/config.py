"""Typed settings, and reading them from a YAML file and `--set` overrides.

A file has one section for each training command, and may start from another with `extends: NAME`.
"""

import difflib
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError
from rl_compress.text.parser_install import DEFAULT_PARSER

DEFAULT_CONFIG = "cpu"
SECTIONS = ("lm", "judge", "supervised", "reinforce", "experiment")


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class TrainingConfig(Settings):
    """What every trainer takes."""

    section: ClassVar[str]
    # Settings that every run records, each with its value in the runs that were stored before it existed.
    always_stored: ClassVar[dict[str, Any]] = {"max_records": None}

    data: list[str] = []  # raw files or prepared corpora
    dev: list[str] = []  # by default, held out from the data
    read: ReadOptions = ReadOptions()
    parser: str = DEFAULT_PARSER
    filter: bool = False  # Puzikov's filter, for the training data alone
    max_records: PositiveInt | None = None  # draw this many from larger data, before parsing it
    max_sentences: PositiveInt | None = None  # train on a sample of the data
    dev_sentences: PositiveInt = 1000
    init: str | None = None  # a run to start from, or `bundled`

    seed: NonNegativeInt = 0
    epochs: PositiveInt = 1
    max_steps: PositiveInt | None = None
    batch_size: PositiveInt = 32  # sentences a step, over all processes
    learning_rate: PositiveFloat = 2e-3
    warmup_share: float = Field(default=0.02, ge=0, lt=1)
    linear_decay: bool = True
    weight_decay: NonNegativeFloat = 0.0
    max_gradient_norm: PositiveFloat = 1.0
    log_every: PositiveInt = 10
    balanced_logging: bool = False  # each logged point sees short and long sentences alike, at the cost of padding
    evaluate_every: PositiveInt = 500  # also how often a checkpoint is written

    def plugins(self) -> list[str]:
        """The user's own code that this config names."""
        return []


Config = TypeVar("Config", bound=TrainingConfig)
SettingsType = TypeVar("SettingsType", bound=Settings)


def validate(kind: type[SettingsType], values: Mapping[str, Any], where: str) -> SettingsType:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"]))
        if not key:
            raise RlcError(f"bad {where} settings: {fault['msg'].removeprefix('Value error, ')}") from None
        if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
            known = _setting_names(kind)
            close = difflib.get_close_matches(key, known, 1)
            hint = f"did you mean {close[0]}?" if close else f"the settings are {', '.join(known)}"
            raise RlcError(f"unknown {where} setting {key}; {hint}") from None
        raise RlcError(f"bad {where} setting {key}={fault['input']!r}: {fault['msg']}") from None


def _setting_names(kind: type[Settings]) -> list[str]:
    names = []
    for name, field in kind.model_fields.items():
        nested: Any = field.annotation if isinstance(field.annotation, type) else object
        names += [f"{name}.{inner}" for inner in _setting_names(nested)] if issubclass(nested, Settings) else [name]
    return names


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in changes.items():
        both_nested = isinstance(value, dict) and isinstance(result.get(key), dict)
        result[key] = merged(result[key], value) if both_nested else value
    return result


def changed_section(section: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A section's network settings belong to the policy that it names, and are dropped with it.

    `policy: null` leaves the choice to the command, whose default is one of the two BiRNNs.
    """
    owners = [section["policy"]] if section.get("policy") else [None, "birnn", "birnn-chain"]
    if "policy" in section and changes.get("policy", section["policy"]) not in owners:
        section = {name: value for name, value in section.items() if name != "network"}
    return merged(section, changes)


def nested(key: str, value: Any) -> dict[str, Any]:
    """`a.b` and 1 as {a: {b: 1}}. A reward term's name may hold dots, so there is one level at most."""
    outer, dot, inner = key.partition(".")
    return {outer: {inner: value}} if dot else {key: value}


def parse_overrides(assignments: Sequence[str]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise RlcError(f"--set takes key=value, not {assignment}")
        values = merged(values, nested(key.strip(), _parse_yaml(value, f"--set {key}")))
    return values


def read_config(name_or_path: str | Path, _seen: tuple[Path, ...] = ()) -> dict[str, Any]:
    """All sections of a shipped config or a file."""
    shipped = Path(str(files("rl_compress.configs")))
    path = Path(name_or_path) if Path(name_or_path).is_file() else shipped / f"{name_or_path}.yaml"
    if not path.is_file():
        names = ", ".join(sorted(config.stem for config in shipped.glob("*.yaml")))
        raise RlcError(f"no config {name_or_path}: give a YAML file or one of {names}")
    if path.resolve() in _seen:
        raise RlcError(f"{path} extends itself")
    sections = _parse_yaml(path.read_bytes(), str(path)) or {}
    if not isinstance(sections, dict):
        raise RlcError(f"{path} must hold the sections {', '.join(SECTIONS)}")
    parent = sections.pop("extends", None)
    for name, section in sections.items():
        if name not in SECTIONS or not isinstance(section, dict):
            raise RlcError(f"{path}: {name} is not a section; settings go under {', '.join(SECTIONS)}")
    if parent is None:
        return sections
    beside = path.parent / str(parent)
    inherited = read_config(beside if beside.is_file() else str(parent), (*_seen, path.resolve()))
    return inherited | {name: changed_section(inherited.get(name, {}), own) for name, own in sections.items()}


def _parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise RlcError(f"{source} is not valid YAML: {' '.join(str(error).split())}") from None
