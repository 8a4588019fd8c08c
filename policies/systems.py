"""Policies and simple rules as systems. Each takes sentences and a request, and returns a mask for each."""

from collections.abc import Sequence
from pathlib import Path

from rl_compress.decoding.request import Request
from rl_compress.decoding.tree_decoder import decode_tree
from rl_compress.english.word_lists import word_lists
from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.predict import chain_masks, keep_logits, threshold_masks
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence

DECODERS = ("chain", "tree", "threshold")


class PolicySystem:
    """Scoring by a policy, then decoding: by default the chain for a chain policy, and the tree for any other."""

    def __init__(self, policy: Policy, decoder: str | None = None, guards: Path | None = None) -> None:
        self._is_chain = isinstance(policy, BiRnnChain)
        self.policy, self.decoder = policy, decoder or ("chain" if self._is_chain else "tree")
        if self.decoder not in DECODERS:
            raise RlcError(f"unknown decoder {decoder!r}; use {', '.join(DECODERS)}")
        if self.decoder == "chain" and not self._is_chain:
            raise RlcError("the chain decoder needs a chain policy, such as birnn-chain; use tree or threshold")
        self._lists = word_lists(guards)

    @property
    def needs_parse(self) -> bool:
        return self.decoder != "threshold" or self.policy.reads_parse

    def check(self, request: Request) -> None:
        if self.decoder == "threshold" and (request.has_limit or request.keep or request.ratio):
            raise RlcError("a ratio, a length limit and phrases to keep need the chain or the tree decoder")

    def __call__(self, sentences: Sequence[Sentence], request: Request) -> list[Mask]:
        self.check(request)
        ratios = {index: self._ratio(sentence, request) for index, sentence in enumerate(sentences) if len(sentence)}
        todo = [index for index, ratio in ratios.items() if ratio < 1]
        records = [sentences[index] for index in todo]
        if isinstance(self.policy, BiRnnChain) and self.decoder == "chain":
            masks = chain_masks(self.policy, records, request, self._lists)
        else:
            masks = self._by_token(records, [ratios[index] for index in todo], request)
        found = dict(zip(todo, masks, strict=True))
        return [found.get(index, [True] * len(sentence)) for index, sentence in enumerate(sentences)]

    def _by_token(self, records: Sequence[Sentence], ratios: Sequence[float], request: Request) -> list[Mask]:
        split = request.split or self._is_chain  # a chain's memory is quadratic in its length
        parts = [
            (index, record.part(tokens))
            for index, record in enumerate(records)
            for tokens in (record.tree_ranges() if split else [range(len(record))])
        ]
        score = threshold_masks if self.decoder == "threshold" else keep_logits
        rows = score(self.policy, [part for _, part in parts], [ratios[index] for index, _ in parts])
        joined: list[list] = [[] for _ in records]
        for (index, _), row in zip(parts, rows, strict=True):
            joined[index] += row
        if self.decoder == "threshold":
            return list(joined)
        return [
            decode_tree(record, [logit - self.policy.cutoff for logit in row], request, self._lists)
            for record, row in zip(records, joined, strict=True)
        ]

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
