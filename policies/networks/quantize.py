"""int8 inference for the BERT taggers on a CPU."""

import warnings

import torch
from torch import Tensor, nn

from rl_compress.errors import RlcError
from rl_compress.lm.word_encoder import WordEncoder
from rl_compress.policies.base import Policy

# Without VNNI, x86 overflows on 8-bit times 8-bit, so one side must give up a bit. torch's own layer takes it from
# the activations, which have outliers and share one scale. Taking it from the weights halves the error.
_LARGEST_WEIGHT = 63


class _Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()  # [outputs, inputs]
        scales = weight.abs().amax(1).clamp(min=1e-8).double() / _LARGEST_WEIGHT
        quantized = torch.quantize_per_channel(
            weight, scales, torch.zeros_like(scales, dtype=torch.long), 0, torch.qint8
        )
        self._packed = torch.ops.quantized.linear_prepack(quantized, layer.bias)

    def forward(self, features: Tensor) -> Tensor:
        return torch.ops.quantized.linear_dynamic(features, self._packed, reduce_range=False)


def quantize_encoder(policy: Policy) -> None:
    """Activations are scaled batch by batch, so a borderline decision may depend on its neighbours in the batch."""
    word_encoder = getattr(policy, "word_encoder", None)
    if not isinstance(word_encoder, WordEncoder) or policy.device.type != "cpu":
        raise RlcError("int8 is for BERT taggers on the CPU")
    encoder = word_encoder.network
    layers = {name: layer for name, layer in encoder.named_modules() if isinstance(layer, nn.Linear)}
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch announces that its quantised tensors will go
            for name, layer in layers.items():
                encoder.set_submodule(name, _Int8Linear(layer))
    except (AttributeError, RuntimeError) as error:
        raise RlcError(f"torch {torch.__version__} has no int8 kernels for this CPU; go without --int8") from error
