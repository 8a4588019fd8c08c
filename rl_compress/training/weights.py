"""Models and checkpoints on disk: one safetensors file, with everything else as JSON in its header.

Nothing is pickled, so opening a file never runs code from it.
"""

import json
import sys
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn

from rl_compress.data.vocabulary import UNKNOWN
from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, file_digest

FORMAT_VERSION = 1
MODEL_FILE = "model.safetensors"
BUNDLED = "bundled"

_HEADER_KEY = "rl_compress"


def save_weights(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> None:
    metadata = {_HEADER_KEY: json.dumps({**header, "format_version": FORMAT_VERSION}, sort_keys=True)}
    with atomic_path(path) as partial:
        partial.write_bytes(save({name: tensor.cpu().contiguous() for name, tensor in tensors.items()}, metadata))


def read_header(path: Path) -> dict[str, Any]:
    try:
        with safe_open(path, "pt") as file:
            header = json.loads(file.metadata()[_HEADER_KEY])
        version = header["format_version"]
    except (SafetensorError, OSError, KeyError, TypeError, ValueError) as error:
        raise RlcError(f"{path} is damaged, or is not an rl-compress model ({error})") from error
    if version > FORMAT_VERSION:
        raise RlcError(
            f"{path} has format {version}, and this version reads up to {FORMAT_VERSION}; upgrade rl-compress"
        )
    return header


def read_tensors(path: Path) -> dict[str, Tensor]:
    with safe_open(path, "pt") as file:
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


def is_bundled(run: str | Path) -> bool:
    return str(run) == BUNDLED and not Path(run).exists()


def find_model(run: str | Path, role: str) -> tuple[Path, dict[str, Any]]:
    """The weights file and header of an `evaluator` or a `policy`, given its run folder, its file or `bundled`."""
    if is_bundled(run):
        path = Path(str(files("rl_compress") / "bundled" / f"{role}.safetensors"))
    else:
        path = Path(run) / MODEL_FILE if Path(run).is_dir() else Path(run)
    if not path.is_file():
        raise RlcError(f"no {role} at {run}: " + (f"it has no {MODEL_FILE}" if Path(run).is_dir() else "no such run"))
    header = read_header(path)
    if header.get("role") != role:
        raise RlcError(
            f"{run} holds {'an' if role == 'policy' else 'a'} {header.get('role')}, not the {role} needed here"
        )
    return path, header


def model_fingerprint(path: Path, header: Mapping[str, Any]) -> str:
    """A half-precision copy is the same model as its origin."""
    return header.get("origin") or file_digest(path)


def save_half_precision(run: Path, target: Path) -> None:
    """The copy of a run's model that is shipped."""
    path = run / MODEL_FILE
    tensors = {name: tensor.half() for name, tensor in read_tensors(path).items()}
    save_weights(target, tensors, read_header(path) | {"origin": file_digest(path)})


def load_into(model: nn.Module, path: Path) -> None:
    try:
        model.load_state_dict(read_tensors(path))
    except RuntimeError as error:
        raise RlcError(f"the weights in {path} do not fit its network: {' '.join(str(error).split())[:200]}") from error


def load_grown(model: nn.Module, smaller: Mapping[str, Tensor]) -> None:
    """Copy weights into a model with a longer vocabulary. New rows repeat row UNKNOWN.

    In an embedding, a new word thus reads as it did before. In an output layer, it starts as likely as some other word.
    """
    for name, tensor in model.state_dict().items():
        old = smaller[name]
        if old.shape != tensor.shape:
            tensor[len(old) :] = old[UNKNOWN]
            tensor = tensor[: len(old)]
        tensor.copy_(old)


if __name__ == "__main__":
    save_half_precision(*map(Path, sys.argv[1:]))
