"""Saving and loading weights, as safetensors. Nothing is pickled, so opening a file never runs code from it."""

import json
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import load, save
from torch import Tensor, nn

from rl_compress.data.numbering import UNKNOWN
from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, file_digest
from rl_compress.models.files import FORMAT_VERSION, HEADER_KEY, MODEL_FILE, checksum, read_checked, read_header


def save_weights(path: Path, tensors: Mapping[str, Tensor], header: Mapping[str, Any]) -> None:
    on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
    header = json.loads(json.dumps({**header, "format_version": FORMAT_VERSION}))  # as it will be read
    metadata = {HEADER_KEY: json.dumps({**header, "checksum": checksum(header, save(on_cpu))}, sort_keys=True)}
    with atomic_path(path) as partial:
        partial.write_bytes(save(on_cpu, metadata))


def read_tensors(path: Path) -> dict[str, Tensor]:
    return load(read_checked(path))


def save_half_precision(run: Path, target: Path) -> None:
    """The copy of a run's model that is shipped."""
    path = run / MODEL_FILE
    tensors = {name: tensor.half() for name, tensor in read_tensors(path).items()}
    if (words := "embedding.words.weight") in tensors:  # most of a policy; with three bits fewer, it packs smaller
        tensors[words] = tensors[words].bfloat16().half()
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
        if old.shape[1:] != tensor.shape[1:] or old.numel() > tensor.numel():
            raise RlcError(f"the starting model's {name} does not fit the network's settings; leave its sizes alone")
        if old.shape != tensor.shape:
            tensor[len(old) :] = old[UNKNOWN]
            tensor = tensor[: len(old)]
        tensor.copy_(old)


if __name__ == "__main__":
    save_half_precision(*map(Path, sys.argv[1:]))
