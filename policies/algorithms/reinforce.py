"""REINFORCE (Williams 1992): raise the probability of the samples that beat their baseline."""

from torch import Tensor

from rl_compress.policies.algorithms.collecting import Collected, Gain, ReinforceConfig


def reinforce(episodes: Collected, log_probs: Tensor, config: ReinforceConfig) -> Gain:
    return Gain(advantages_of(episodes.rewards.objective, config.baseline) * log_probs)


def advantages_of(rewards: Tensor, baseline: str) -> Tensor:
    """[sentences, samples]. With the self-critical baseline, the greedy decoding's reward is one more, last column."""
    if baseline == "self-critical":
        return rewards[:, :-1] - rewards[:, -1:]
    if baseline == "leave-one-out":
        return rewards - (rewards.sum(1, keepdim=True) - rewards) / (rewards.shape[1] - 1)
    return rewards
