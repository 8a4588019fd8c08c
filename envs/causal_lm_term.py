"""The reward term hf:NAME."""

import torch
from torch import Tensor

from rl_compress.envs.episodes import Episodes
from rl_compress.lm.causal import CausalLm


class CausalLmFluency:
    """exp(mean log P) of the rebuilt text's word pieces."""

    def __init__(self, name: str, device: torch.device) -> None:
        self._model = CausalLm(name, device)

    def __call__(self, episodes: Episodes) -> Tensor:
        log_probs = self._model.mean_log_probs([text for samples in episodes.texts for text in samples])
        return torch.tensor(log_probs, device=episodes.masks.device).exp().view(episodes.masks.shape[:2])
