"""Best of k, or rejection sampling: imitate each sentence's best sample."""

from torch import Tensor

from rl_compress.policies.algorithms.collecting import Collected, Gain, ReinforceConfig

_SCALE = 0.06  # so that a `kl_weight` holds it about as firmly as it holds reinforce


def best_of_k(episodes: Collected, log_probs: Tensor, config: ReinforceConfig) -> Gain:
    rewards = episodes.rewards.objective  # [sentences, samples]
    is_best = (rewards == rewards.amax(1, keepdim=True)).float()
    # Equals share the weight.
    return Gain(_SCALE * is_best / is_best.mean(1, keepdim=True) * log_probs)
