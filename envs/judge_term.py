"""The reward term `judge`."""

from torch import Tensor

from rl_compress.envs.episodes import Episodes
from rl_compress.lm.judge import Judge


class Acceptability:
    """The chance that a reader accepts the compression."""

    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        if judge.word_encoder:
            judge.word_encoder.cache_features()

    def __call__(self, episodes: Episodes) -> Tensor:
        own = self.judge.evaluator
        is_shared = episodes.evaluator is not None and episodes.evaluator.fingerprint == own.fingerprint
        reading = episodes.reading if is_shared else own.read(episodes.sentences, episodes.masks)
        return self.judge.acceptable(episodes.sentences, reading)
