"""A reward term of your own: rlc train-policy --reward slm+examples/short_words_reward.py:ShortWords"""

import torch

from rl_compress.envs import Episodes

LONG_WORD = 9


class ShortWords:
    """The share of kept words that are short."""

    def __call__(self, episodes: Episodes) -> torch.Tensor:
        masks = episodes.masks  # [sentences, samples, tokens]
        is_short = torch.zeros_like(masks[:, 0])
        for row, sentence in enumerate(episodes.sentences):
            is_short[row, : len(sentence)] = torch.tensor([len(token) < LONG_WORD for token in sentence.tokens])
        return (masks & is_short[:, None]).sum(-1) / masks.sum(-1).clamp(min=1)
