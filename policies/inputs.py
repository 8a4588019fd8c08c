"""A batch's arrays as tensors, by name."""

import torch
from torch import Tensor

from rl_compress.data.padding import on_device
from rl_compress.models.batch import Batch


class Inputs(dict[str, Tensor]):
    """Each is made when a network first reads it. So an export takes just those that were read."""

    def __init__(self, batch: Batch, device: torch.device, **offered: Tensor) -> None:
        """`offered` may be read too."""
        super().__init__()
        self.batch, self._device, self._offered = batch, device, offered

    def __missing__(self, name: str) -> Tensor:
        is_offered = name in self._offered
        self[name] = self._offered[name] if is_offered else on_device(getattr(self.batch, name), self._device)
        return self[name]
