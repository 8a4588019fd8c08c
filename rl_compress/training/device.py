"""Choosing the device, and sharing a step between the processes that torchrun starts."""

import os
from contextlib import AbstractContextManager
from typing import TypeVar

import torch
from torch import Tensor, nn

from rl_compress.console import silence_notices
from rl_compress.errors import RlcError
from rl_compress.training.memory import limit_kernel_cache

Value = TypeVar("Value")

CPU = torch.device("cpu")


def choose_device(name: str = "auto") -> torch.device:
    if name == "auto":
        return torch.device("cuda") if torch.cuda.is_available() else CPU
    kind, _, index = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (index or "0").isdigit()):
        raise RlcError(f"unknown device {name}; use auto, cpu, cuda or cuda:N")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise RlcError(f"device {name} is not available: torch sees {torch.cuda.device_count()} GPUs; use --device cpu")
    return torch.device(name)


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 on GPUs that have it. It has float32's range, so the loss needs no scaling."""
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, torch.bfloat16, enabled=enabled)


def device_of(module: nn.Module) -> torch.device:
    return next((tensor.device for tensor in module.parameters()), CPU)


class Processes:
    """This process among those that train one model. Outside torchrun it is the only one."""

    def __init__(self, device: str = "auto") -> None:
        limit_kernel_cache()
        self.device = choose_device(device)
        self.rank, self.count = 0, 1
        self._accelerator = None
        if int(os.environ.get("WORLD_SIZE", "1")) > 1:
            here, gpus = int(os.environ.get("LOCAL_WORLD_SIZE", "1")), torch.cuda.device_count()
            if self.device.type == "cuda" and here > gpus:
                raise RlcError(
                    f"{here} processes cannot share {gpus} GPU(s); lower --nproc-per-node, or use --device cpu"
                )
            from accelerate import Accelerator, DistributedDataParallelKwargs

            # A batch with no rare word leaves part of the adaptive softmax unused.
            ddp = DistributedDataParallelKwargs(find_unused_parameters=True)
            self._accelerator = Accelerator(cpu=self.device == CPU, kwargs_handlers=[ddp])
            self.rank, self.count = self._accelerator.process_index, self._accelerator.num_processes
            self.device = CPU if self.device == CPU else self._accelerator.device
            if not self.is_writer:
                silence_notices()

    @property
    def is_writer(self) -> bool:
        return self.rank == 0

    def synchronize_gradients_of(self, module: nn.Module) -> nn.Module:
        return self._accelerator.prepare_model(module, device_placement=False) if self._accelerator else module

    def total(self, values: Tensor) -> Tensor:
        """The sum over processes. Every process must call this at the same point."""
        return self._accelerator.reduce(values, "sum") if self._accelerator else values

    def from_writer(self, value: Value) -> Value:
        """The writer's value, in every process."""
        if not self._accelerator:
            return value
        from accelerate.utils import broadcast_object_list

        return broadcast_object_list([value])[0]

    def wait_for_all(self) -> None:
        if self._accelerator:
            self._accelerator.wait_for_everyone()
