"""DeBERTa on single sentences."""

from typing import Any

import torch
from torch import Tensor, nn


def skip_unused_distances(encoder: nn.Module) -> None:
    """DeBERTa scores every word against 512 distances, and a sentence has few of them. The result is the same."""
    for module in encoder.modules():
        if hasattr(module, "pos_ebd_size"):
            module.register_forward_pre_hook(_narrow, with_kwargs=True)


def _narrow(attention: Any, args: tuple[Tensor, ...], kwargs: dict[str, Any]) -> None:
    middle = len(kwargs["rel_embeddings"]) // 2
    attention.pos_ebd_size = reach = torch.sym_min(middle, args[0].shape[1])
    kwargs["rel_embeddings"] = kwargs["rel_embeddings"][middle - reach : middle + reach]
