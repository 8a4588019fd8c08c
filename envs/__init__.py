"""Gymnasium environments and reward terms. Importing this package registers `rl_compress/Compression-v0` and `v1`."""

import gymnasium

from rl_compress.envs.episodes import Episodes, RewardTerm

ENV_ID = "rl_compress/Compression-v0"

gymnasium.register(ENV_ID, entry_point="rl_compress.envs.compression:CompressionEnv")
gymnasium.register(
    "rl_compress/Compression-v1",
    entry_point="rl_compress.envs.word_env:WordEnv",
    vector_entry_point="rl_compress.envs.word_env:WordVectorEnv",
)

__all__ = ["ENV_ID", "Episodes", "RewardTerm"]
