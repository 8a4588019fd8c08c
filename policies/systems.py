"""Policies and simple rules as systems. Each takes sentences and a request, and returns a mask for each."""

from collections.abc import Sequence
from pathlib import Path

from rl_compress.decoding.request import Request
from rl_compress.decoding.tree_decoder import decode_tree
from rl_compress.english.word_lists import word_lists
from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy
from rl_compress.policies.predict import keep_logits, threshold_masks
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence

DECODERS = ("tree", "threshold")


class PolicySystem:
    """Scoring by a policy, then decoding."""

    def __init__(self, policy: Policy, decoder: str = "tree", guards: Path | None = None) -> None:
        if decoder not in DECODERS:
            raise RlcError(f"unknown decoder {decoder!r}; use {' or '.join(DECODERS)}")
        self.policy, self.decoder = policy, decoder
        self._lists = word_lists(guards)

    @property
    def needs_parse(self) -> bool:
        return self.decoder == "tree" or self.policy.reads_parse

    def check(self, request: Request) -> None:
        if self.decoder == "threshold" and (request.has_limit or request.keep or request.ratio):
            raise RlcError("a ratio, a length limit and phrases to keep need the tree decoder (--decoder tree)")

    def __call__(self, sentences: Sequence[Sentence], request: Request) -> list[Mask]:
        self.check(request)
        masks: list[Mask] = [[True] * len(sentence) for sentence in sentences]
        ratios = {index: self._ratio(sentence, request) for index, sentence in enumerate(sentences) if len(sentence)}
        todo = [index for index, ratio in ratios.items() if ratio < 1]
        parts = [
            (index, sentences[index].part(tokens))
            for index in todo
            for tokens in (sentences[index].tree_ranges() if request.split else [range(len(sentences[index]))])
        ]
        score = threshold_masks if self.decoder == "threshold" else keep_logits
        rows = score(self.policy, [part for _, part in parts], [ratios[index] for index, _ in parts])
        joined: dict[int, list] = {index: [] for index in todo}
        for (index, _), row in zip(parts, rows, strict=True):
            joined[index] += row
        for index, row in joined.items():
            if self.decoder == "threshold":
                masks[index] = row
            else:
                masks[index] = decode_tree(
                    sentences[index], [logit - self.policy.cutoff for logit in row], request, self._lists
                )
        return masks

    @staticmethod
    def _ratio(sentence: Sentence, request: Request) -> float:
        """The share to ask the policy for: 0 leaves it free, and 1 or more leaves the text alone."""
        if not request.has_limit:
            return request.ratio or 0.0
        return min(request.ratio or 1.0, request.room(sentence.text.strip()))


def keep_all(sentences: Sequence[Sentence], request: Request) -> list[Mask]:
    return [[True] * len(sentence) for sentence in sentences]


def first_words(sentences: Sequence[Sentence], request: Request) -> list[Mask]:
    """The longest opening within the ratio and the limits."""
    masks: list[Mask] = []
    for sentence in sentences:
        size = len(sentence)
        low, high = min(1, size), max(min(1, size), round((request.ratio or 1) * size))
        while low < high:
            middle = (low + high + 1) // 2
            fits = request.room(rebuild(sentence, [index < middle for index in range(size)]).text) >= 1
            low, high = (middle, high) if fits else (low, middle - 1)
        masks.append([index < low for index in range(size)])
    return masks
