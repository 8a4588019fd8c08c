"""int8 inference for the BERT taggers on a CPU."""

import warnings

from torch import nn

from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy


def quantize_encoder(policy: Policy) -> None:
    """Activations are scaled batch by batch, so a borderline decision may depend on its neighbours in the batch."""
    from torch.ao import quantization

    encoder = getattr(policy, "encoder", None)
    if "tokenizer" not in policy.assets or encoder is None or policy.device.type != "cpu":
        raise RlcError("int8 is for BERT taggers on the CPU")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # torch announces that this interface will move
        quantization.quantize_dynamic(encoder, {nn.Linear: quantization.per_channel_dynamic_qconfig}, inplace=True)
