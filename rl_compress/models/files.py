"""Finding a saved model and reading its header: the JSON in its safetensors file that holds all but the weights."""

import hashlib
import json
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from rl_compress.console import notice
from rl_compress.errors import RlcError
from rl_compress.files import file_digest

FORMAT_VERSION = 1
HEADER_KEY = "rl_compress"
MODEL_FILE, ONNX_SUFFIX = "model.safetensors", ".onnx"
HUB_PREFIX = "hf:"
BUNDLED, BUNDLED_1, STUDENT, STUDENT_1 = "bundled", "bundled-1", "bundled-student", "bundled-student-1"
# What each name meant in the first release. Runs begun from those models still need them.
FIRST_MODELS = {BUNDLED: BUNDLED_1, STUDENT: STUDENT_1}
# Each name's file for each role.
_BUNDLED_FILES = {
    BUNDLED: {"policy": "policy", "evaluator": "evaluator", "checker": "checker", "judge": "judge"},
    BUNDLED_1: {"policy": "policy-1", "evaluator": "evaluator-1"},
    "bundled-large": {"policy": "large"},
    STUDENT: {"policy": "student"},
    STUDENT_1: {"policy": "student-1"},
}


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "np") as file:
            header = json.loads(file.metadata()[HEADER_KEY])
        version = header["format_version"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise RlcError(f"{path} is damaged, or is not an rl-compress model ({error})") from error
    check_version(path, version)
    return header


def check_version(path: Path, version: int) -> None:
    if version > FORMAT_VERSION:
        raise RlcError(f"{path} has format {version}, newer than {FORMAT_VERSION}; upgrade rl-compress to open it")


def checksum(header: Mapping[str, Any], stored: bytes) -> str:
    """Of a header, apart from its own checksum, and of the tensors' bytes in a safetensors file."""
    described = json.dumps({key: value for key, value in header.items() if key != "checksum"}, sort_keys=True)
    digest = hashlib.sha256(described.encode())
    digest.update(memoryview(stored)[8 + int.from_bytes(stored[:8], "little") :])
    return digest.hexdigest()


def read_checked(path: Path) -> bytes:
    """The first release stored no checksum."""
    header, stored = read_header(path), path.read_bytes()
    if "checksum" in header and header["checksum"] != checksum(header, stored):
        raise RlcError(f"{path} is damaged: its checksum is wrong")
    return stored


def is_bundled(run: str | Path) -> bool:
    return str(run) in _BUNDLED_FILES and not Path(run).exists()


def is_on_hub(run: str | Path) -> bool:
    return str(run).startswith(HUB_PREFIX) and not Path(run).exists()


@cache
def _fetched(name: str) -> Path:
    """From `hf:OWNER/NAME`, or `hf:OWNER/NAME@REVISION`."""
    from huggingface_hub import hf_hub_download

    repository, _, revision = name.removeprefix(HUB_PREFIX).partition("@")
    try:
        return Path(hf_hub_download(repository, MODEL_FILE, revision=revision or None))
    except (OSError, ValueError) as error:
        raise RlcError(f"cannot fetch {name}: {' '.join(str(error).split())[:200]}") from error


def _bundled_file(name: str) -> Path:
    return Path(str(files("rl_compress.models") / "bundled" / name))


def is_export(run: str | Path) -> bool:
    return str(run).endswith(ONNX_SUFFIX) and not Path(run).is_dir()


def find_export(run: str | Path, device: str) -> Path | None:
    """The ONNX file that runs this policy, if there is one."""
    on_cpu = device in ("auto", "cpu")
    if is_export(run):
        if not on_cpu:
            raise RlcError(f"{run} runs on the CPU; for {device}, give the run that it was exported from")
        return Path(run)
    if run in (BUNDLED, STUDENT) and is_bundled(run) and on_cpu:
        return _bundled_file(_BUNDLED_FILES[str(run)]["policy"] + ONNX_SUFFIX)
    return None


def find_model(run: str | Path, role: str) -> tuple[Path, dict[str, Any]]:
    """The weights file and header of a model of this role, given its run folder, its file, or a bundled or hub name."""
    if is_bundled(run):
        name = _BUNDLED_FILES[str(run)].get(role) or _BUNDLED_FILES[str(run)]["policy"]
        path = _bundled_file(f"{name}.safetensors")
    elif is_on_hub(run):
        path = _fetched(str(run))
    else:
        path = Path(run) / MODEL_FILE if Path(run).is_dir() else Path(run)
    if not path.is_file():
        raise RlcError(f"no {role} at {run}: " + (f"it has no {MODEL_FILE}" if Path(run).is_dir() else "no such run"))
    if path.suffix == ONNX_SUFFIX:
        raise RlcError(f"{run} is an export, which only compresses; give the run that it was exported from")
    header = read_header(path)
    if header.get("role") != role:
        raise RlcError(f"{run} is a saved {header.get('role')}, not the {role} needed here")
    return path, header


def model_fingerprint(path: Path, header: dict[str, Any]) -> str:
    """A half-precision copy is the same model as its origin."""
    return header.get("origin") or file_digest(path)


def bundled_name(fingerprint: str | None, role: str, name: str = BUNDLED) -> str:
    """Today's name for the model that had this one when a run recorded its fingerprint."""
    first = FIRST_MODELS[name]
    return first if fingerprint == model_fingerprint(*find_model(first, role)) else name


def warn_of_other_parser(trained_with: str, in_use: str, model: str) -> None:
    if trained_with != in_use:
        notice(f"Warning: {model} was trained on parses by {trained_with}, and these are by {in_use}")
