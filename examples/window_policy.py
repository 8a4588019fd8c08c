"""A policy of your own: rlc train-supervised --policy examples/window_policy.py:WindowPolicy"""

from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from rl_compress.policies import Policy, PolicySettings


class WindowSettings(PolicySettings):
    width: int = 32  # change it with --set network.width=64


class WindowPolicy(Policy):
    """Decides from the tags and dependency labels of a word and of two neighbours on each side."""

    Settings = WindowSettings

    def __init__(self, settings: WindowSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.tags = nn.Embedding(len(self.vocabulary.tags), settings.width, padding_idx=0)
        self.deps = nn.Embedding(len(self.vocabulary.deps), settings.width, padding_idx=0)
        self.window = nn.Conv1d(settings.width, 1, kernel_size=5, padding=2)

    def forward(self, sentences: Sequence[Any], ratios: Tensor) -> Tensor:
        ids = self.vocabulary.encode(sentences, self.device)
        features = self.tags(ids.tags) + self.deps(ids.deps)  # [sentences, tokens, width]
        return self.window(features.transpose(1, 2))[:, 0]  # logits, [sentences, tokens]
