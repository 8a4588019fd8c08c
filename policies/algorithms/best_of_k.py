"""Best of k, or rejection sampling: imitate each sentence's best sample."""

from torch import Tensor

from rl_compress.policies.algorithms.collecting import Collected, Gain, ReinforceConfig


def best_of_k(episodes: Collected, log_probs: Tensor, config: ReinforceConfig) -> Gain:
    rewards = episodes.rewards.objective  # [sentences, samples]
    is_best = (rewards == rewards.amax(1, keepdim=True)).float()
    # Equals share the weight, and each sentence weighs as much as in the other algorithms.
    return Gain(is_best / is_best.mean(1, keepdim=True) * log_probs)
