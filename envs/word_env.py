"""`Compression-v1`: numbers to observe, and the trainer's own reward."""

from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from rl_compress.data.corpus import Corpus
from rl_compress.envs.common import RENDER_MODES, checked_render_mode, rendered
from rl_compress.envs.walks import Walks
from rl_compress.lm.evaluator import Evaluator
from rl_compress.models.files import BUNDLED

Info = dict[str, Any]


class WordEnv(gymnasium.Env[np.ndarray, Any]):
    """Read a sentence from left to right, and keep or delete each word. Punctuation follows from the words.

    Action space: `Discrete(2)`; 0 deletes the current word and 1 keeps it.

    Observation space: a flat `Box` from -1 to 1. One-hot: the word's tag, its dependency label, its head's label, and
    the label of the last word that was kept. Numbers: its place in the sentence and the tree, how much is decided and
    kept, the length of the open gap, and what became of its head, dependents and siblings.

    Reward: 0 until the last word; then what `rlc train-policy` optimises. By default that is minus the seams, and minus
    a price on length, which moves a little after each episode to hold the mean ratio at `target_ratio`. The last `info`
    has `compression`, `ratio`, `price`, the raw `rewards`, and `objective`, the reward at a fixed price.

    Episode end: it terminates after the last word, and is never truncated.

    Arguments: `data` is a file or a prepared corpus (by default the bundled sample), and `slm` an evaluator's run.
    The rest are the reward's settings, as in a training config: `reward`, `weights`, `target_ratio`, `fluency`,
    `length` and so on. `reset(options={"index": n})` chooses a sentence; otherwise one is drawn.
    """

    metadata = {"render_modes": RENDER_MODES, "render_fps": 4}

    def __init__(
        self,
        data: str | Path | Corpus | None = None,
        slm: str | Path | Evaluator = BUNDLED,
        render_mode: str | None = None,
        **reward: Any,
    ) -> None:
        self.render_mode = checked_render_mode(render_mode)
        self._walks = Walks(data, slm, reward)
        self.sentences = len(self._walks.corpus)
        self.action_space = spaces.Discrete(2)
        self.observation_space = spaces.Box(-1, 1, (self._walks.width,), np.float32)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        super().reset(seed=seed)
        self._walk, info = self._walks.begin(self.np_random, (options or {}).get("index"))
        return self._walk.observation(), info | {"words": len(self._walk.words)}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, Info]:
        if self._walk.is_done:
            raise gymnasium.error.ResetNeeded("the sentence has ended; call reset()")
        self._walk.decide(bool(action))
        reward, info = self._walks.finish([self._walk])[0] if self._walk.is_done else (0.0, Info())
        if self.render_mode == "human":
            self.render()
        return self._walk.observation(), reward, self._walk.is_done, False, info

    def render(self) -> Any:
        return rendered(self._walk.example.sentence, self._walk.mask(), self.render_mode)


class WordVectorEnv(VectorEnv[np.ndarray, Any, np.ndarray]):
    """Many `WordEnv`s with one corpus, evaluator and price. The episodes that end on one step are scored together."""

    metadata = WordEnv.metadata | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        single = WordEnv(**arguments)
        self.num_envs, self.render_mode, self._walks = num_envs, single.render_mode, single._walks
        self.single_action_space, self.single_observation_space = single.action_space, single.observation_space
        self.action_space = batch_space(single.action_space, num_envs)
        self.observation_space = batch_space(single.observation_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[np.ndarray, Info]:
        """`options={"index": [...]}` chooses a sentence for each."""
        super().reset(seed=seed)
        indices = np.broadcast_to(np.array((options or {}).get("index")), self.num_envs).tolist()
        begun, infos = [self._walks.begin(self.np_random, index) for index in indices], Info()
        self._current = [walk for walk, _ in begun]
        for number, (_, info) in enumerate(begun):
            self._add_info(infos, info, number)
        return np.stack([walk.observation() for walk in self._current]), infos

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, Info]:
        rewards, infos = np.zeros(self.num_envs), Info()
        for number, action in zip(range(self.num_envs), actions, strict=True):
            if self._current[number].is_done:
                self._current[number], info = self._walks.begin(self.np_random)
                self._add_info(infos, info, number)
            else:
                self._current[number].decide(bool(action))
        ended = np.array([walk.is_done for walk in self._current])
        if numbers := ended.nonzero()[0].tolist():
            for number, (reward, info) in zip(
                numbers, self._walks.finish([self._current[n] for n in numbers]), strict=True
            ):
                rewards[number] = reward
                self._add_info(infos, info, number)
        if self.render_mode == "human":
            self.render()
        return np.stack([walk.observation() for walk in self._current]), rewards, ended, np.zeros_like(ended), infos

    def render(self) -> Any:
        return tuple(rendered(walk.example.sentence, walk.mask(), self.render_mode) for walk in self._current)
