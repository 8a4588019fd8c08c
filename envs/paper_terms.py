"""The reward terms of Zhao et al. (2018), and the evaluator's syntax head as a third."""

from torch import Tensor

from rl_compress.envs.episodes import Episodes


def language_model(episodes: Episodes) -> Tensor:
    """R_SLM = exp(mean log P(word))."""
    return episodes.fluency.words


def syntax_model(episodes: Episodes) -> Tensor:
    """exp(mean log P(tag) P(label)): it notices a broken phrase even among common words."""
    return episodes.fluency.syntax


class CompressionRate:
    """R_CR = x^a (1 - x)^b for kept fraction x, scaled to peak at 1 at the target, a / (a + b).

    `sharpness` is a + b. With 4 and a target of 0.5, this is the authors' 16 x^2 (1 - x)^2.
    """

    def __init__(self, sharpness: float) -> None:
        self.sharpness = sharpness

    def __call__(self, episodes: Episodes) -> Tensor:
        kept, target = episodes.ratios, episodes.target_ratios[:, None]
        a, b = self.sharpness * target, self.sharpness * (1 - target)
        return ((kept / target) ** a * ((1 - kept) / (1 - target)) ** b).clamp(max=1)
