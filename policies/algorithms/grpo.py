"""GRPO (Shao et al. 2024): advantages relative to a sentence's own samples, and several clipped updates on them."""

import torch
from torch import Tensor

from rl_compress.policies.algorithms.collecting import Collected, Gain, ReinforceConfig

# Samples that score almost alike would otherwise teach as much as any others.
_LEAST_SPREAD = 0.05
_LARGEST_LOG_RATIO = 5.0
_SCALE = 0.2  # so that a `kl_weight` holds it about as firmly as it holds reinforce


def grpo(episodes: Collected, log_probs: Tensor, config: ReinforceConfig) -> Gain:
    rewards = episodes.rewards.objective  # this and all below: [sentences, samples]
    advantages = (rewards - rewards.mean(1, keepdim=True)) / (rewards.std(1, keepdim=True) + _LEAST_SPREAD)

    # One ratio for a whole compression, as the reward is for the whole.
    log_ratios = (log_probs - episodes.drawn_log_probs).clamp(max=_LARGEST_LOG_RATIO)
    ratios = log_ratios.exp()
    clipped = ratios.clamp(1 - config.clip, 1 + config.clip)

    curves = {"train/approx_kl": ratios - 1 - log_ratios, "train/clip_fraction": (ratios != clipped).float()}
    return Gain(_SCALE * torch.minimum(advantages * ratios, advantages * clipped), curves)
