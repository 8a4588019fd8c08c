"""Episodes that go through a sentence word by word: what they observe, and their reward at the end."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from rl_compress.data.corpus import Corpus, Example
from rl_compress.data.padding import pad
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.common import opened
from rl_compress.envs.objective import ObjectiveSettings
from rl_compress.lm.evaluator import Evaluator
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import NO_HEAD
from rl_compress.training.config import DEFAULT_CONFIG, merged, read_config, validate

# The trainer moves the price once for this many sentences. Here each episode moves it by its share.
_SENTENCES_OF_A_STEP = 24
_SENTENCES_FOR_THE_SCALE = 32
_OF_THE_WORD, _OF_THE_WALK = 8, 10  # numbers, besides the tags and labels


class Walk:
    """One episode. Punctuation is not decided: it follows from the words, as in the chain."""

    def __init__(self, index: int, example: Example, evaluator: Evaluator) -> None:
        self.index, self.example, sentence = index, example, example.sentence
        self._punctuator = Punctuator(sentence)
        self.words = [token for token, is_word in enumerate(self._punctuator.is_word) if is_word] or [0]
        self.decisions: list[bool] = []
        self._fates = np.zeros(len(sentence) + 1, np.float32)  # 1 if kept, -1 if deleted; the last is for NO_HEAD
        self._last_kept, self._gap = -1, 0

        vocabulary = evaluator.model.vocabulary
        ids = vocabulary.encode([sentence], evaluator.device)
        tags, deps = (
            np.eye(len(names), dtype=np.float32)[own[0].tolist()]
            for names, own in ((vocabulary.tags, ids.tags), (vocabulary.deps, ids.deps))
        )
        self._deps = np.vstack([deps, 0 * deps[:1]])
        numbers = np.array([self._numbers(token) for token in range(len(sentence))], np.float32)
        self._of_tokens = np.hstack([tags, deps, self._deps[list(sentence.heads)], numbers])

    def _numbers(self, token: int) -> list[float]:
        sentence, is_word = self.example.sentence, self._punctuator.is_word
        head, below = sentence.heads[token], sentence.subtree(token)
        marks = token > 0 and not is_word[token - 1], token + 1 < len(sentence) and not is_word[token + 1]
        sizes = len(below) / len(sentence), sentence.depths[token] / 8, len(sentence) / 50
        return [*marks, *sizes, head > token, sentence.tokens[token][0].isupper(), sentence.roots[0] > token]

    @property
    def is_done(self) -> bool:
        return len(self.decisions) == len(self.words)

    def decide(self, keep: bool) -> None:
        token = self.words[len(self.decisions)]
        self.decisions.append(keep)
        self._fates[token] = 1 if keep else -1
        self._last_kept, self._gap = (token, 0) if keep else (self._last_kept, self._gap + 1)

    def observation(self) -> np.ndarray:
        sentence, done, fates = self.example.sentence, len(self.decisions), self._fates
        token = self.words[min(done, len(self.words) - 1)]
        head, children = sentence.heads[token], fates[sentence.children[token]]
        above = fates[sentence.path_to_root(token)[1:]]
        siblings = fates[sentence.children[head]] if head != NO_HEAD else fates[:0]
        counts = done / len(self.words), sum(self.decisions) / len(self.words), self._gap / 5
        in_tree = fates[head], (above < 0).any(), (children > 0).any(), (children < 0).any(), (siblings > 0).any()
        walked = np.array([*counts, self._gap > 0, self._last_kept < 0, *in_tree], np.float32)
        return np.concatenate([self._of_tokens[token], self._deps[self._last_kept], walked]).clip(-1, 1)

    def mask(self) -> list[bool]:
        """Up to the next word to decide."""
        mask = self._punctuator((self._fates[:-1] > 0).tolist())
        return mask if self.is_done else mask[: self.words[len(self.decisions)]]


class Walks:
    """The corpus and the reward. Settings that are not given are those of `rlc train-policy`."""

    def __init__(self, data: str | Path | Corpus | None, slm: str | Path | Evaluator, reward: dict[str, Any]) -> None:
        corpus, self._evaluator = opened(data, slm)
        self.corpus = corpus.select(corpus.lengths > 0)
        trainers = read_config(DEFAULT_CONFIG)["reinforce"]
        defaults = {name: value for name, value in trainers.items() if name in ObjectiveSettings.model_fields}
        settings = validate(ObjectiveSettings, merged(defaults, reward), "environment")
        self._scorer = BatchedCompressionEnv(settings, self._evaluator, self._evaluator.device)
        vocabulary = self._evaluator.model.vocabulary
        self.width = len(vocabulary.tags) + 3 * len(vocabulary.deps) + _OF_THE_WORD + _OF_THE_WALK

        examples = [self.corpus[index] for index in range(min(len(self.corpus), _SENTENCES_FOR_THE_SCALE))]
        random = np.random.default_rng(0)
        self._scorer.held_out(examples, [(random.random(len(each.sentence)) < 0.7).tolist() for each in examples])

    def begin(self, random: np.random.Generator, index: int | None = None) -> tuple[Walk, dict[str, Any]]:
        index = int(random.integers(len(self.corpus))) if index is None else index
        walk = Walk(index, self.corpus[index], self._evaluator)
        return walk, {"index": index, "text": walk.example.sentence.text}

    def finish(self, walks: Sequence[Walk]) -> list[tuple[float, dict[str, Any]]]:
        """Each one's reward and info, from one pass of the evaluator."""
        masks, price = [walk.mask() for walk in walks], self._scorer.objective.price
        self._scorer.reset([walk.example for walk in walks])
        padded = pad(masks, self._evaluator.device, bool)[:, None]
        rewards = self._scorer.step_few(padded, min(1.0, len(walks) / _SENTENCES_OF_A_STEP))
        rows = torch.cat(
            [rewards.objective, rewards.on_fixed_scale, rewards.ratios, *rewards.terms.values()], 1
        ).tolist()
        results = []
        for walk, mask, (reward, objective, ratio, *terms) in zip(walks, masks, rows, strict=True):
            info = {"compression": rebuild(walk.example.sentence, mask).text, "ratio": ratio, "objective": objective}
            results.append((reward, info | {"price": price, "rewards": dict(zip(rewards.terms, terms, strict=True))}))
        return results
