"""`Compression-v0`: token ids to observe, and the poster's reward."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from gymnasium import spaces

from rl_compress.data.corpus import Corpus
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.common import RENDER_MODES, checked_render_mode, opened, rendered
from rl_compress.envs.objective import ObjectiveSettings
from rl_compress.envs.rewards import RewardSettings
from rl_compress.lm.evaluator import Evaluator
from rl_compress.models.files import BUNDLED
from rl_compress.training.config import validate
from rl_compress.training.device import CPU

Observation = dict[str, np.ndarray]


class CompressionEnv(gymnasium.Env[Any, Any]):
    """Read a sentence from left to right, and keep or delete each word.

    Action space: `Discrete(2)`; 0 deletes the current word and 1 keeps it.

    Observation space: a `Dict` of arrays as long as the corpus's longest sentence, zero after the sentence's end.
    `words`, `tags` and `deps` are ids in the evaluator's vocabulary, and `kept` holds the decisions so far.
    `position`, of length 1, is the index of the current word.

    Reward: 0 until the last word; then the weighted sum of the terms, each of which is also in `info["rewards"]`.

    Episode end: it terminates after the last word, and is never truncated.

    Arguments: `data` is a file or a prepared corpus (by default the bundled sample), and `slm` an evaluator's run.
    The rest are `reward`, `weights`, `target_ratio` and `ratio_sharpness`, as in a training config.
    `reset(options={"index": n})` chooses a sentence; otherwise one is drawn.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}

    def __init__(
        self,
        data: str | Path | Corpus | None = None,
        slm: str | Path | Evaluator = BUNDLED,
        render_mode: str | None = None,
        **reward: Any,
    ) -> None:
        self.corpus, evaluator = opened(data, slm)
        self.render_mode, self._device = checked_render_mode(render_mode), evaluator.device
        terms = validate(RewardSettings, reward, "environment").model_dump()
        settings = ObjectiveSettings(**terms, fluency="mean", length="rcr")
        self._scorer = BatchedCompressionEnv(settings, evaluator, self._device)
        self._vocabulary = evaluator.model.vocabulary
        self._width = int(self.corpus.lengths.max())
        highest = {name: len(entries) - 1 for name, entries in self._vocabulary.as_dict().items()} | {"kept": 1}
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Dict(
            {name: spaces.Box(0, high, (self._width,), np.int64) for name, high in highest.items()}
            | {"position": spaces.Box(0, self._width, (1,), np.int64)}
        )

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        index = (options or {}).get("index", int(self.np_random.integers(len(self.corpus))))
        example = self.corpus[index]
        self._scorer.reset([example])
        self._sentence, self._length, self._position = example.sentence, len(example.sentence), 0
        ids = self._vocabulary.encode([example.sentence], CPU)
        self._arrays = {
            name: np.pad(row[0].numpy(), (0, self._width - row.shape[1])) for name, row in vars(ids).items()
        }
        self._arrays["kept"] = np.zeros(self._width, np.int64)
        return self._observation(), {"index": index, "text": example.sentence.text}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._position >= self._length:
            raise gymnasium.error.ResetNeeded("the sentence has ended; call reset()")
        self._arrays["kept"][self._position] = bool(action)
        self._position += 1
        if self.render_mode == "human":
            self.render()
        if self._position < self._length:
            return self._observation(), 0.0, False, False, {}
        masks = torch.tensor(self._arrays["kept"][None, None, : self._length] == 1, device=self._device)
        rewards = self._scorer.step(masks)
        info = {
            "rewards": {label: values.item() for label, values in rewards.terms.items()},
            "ratio": rewards.ratios.item(),
        }
        return self._observation(), rewards.total.item(), True, False, info

    def render(self) -> Any:
        return rendered(self._sentence, self._arrays["kept"][: self._position].tolist(), self.render_mode)

    def _observation(self) -> Observation:
        return {name: array.copy() for name, array in self._arrays.items()} | {"position": np.array([self._position])}
