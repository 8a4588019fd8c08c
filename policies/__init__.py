"""Networks, decoding, and supervised and REINFORCE training."""

from rl_compress.policies.base import Policy, PolicySettings

__all__ = ["Policy", "PolicySettings"]
