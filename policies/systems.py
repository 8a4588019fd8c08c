"""Policies and simple rules as systems. Each takes sentences and a request, and returns a mask for each."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rl_compress.decoding.chain_decoder import decode_chain
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded, confidence_of
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.tree_decoder import decode_tree, tree_record
from rl_compress.english.word_lists import word_lists
from rl_compress.errors import RlcError
from rl_compress.policies.base import Policy
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.predict import chain_records, chain_steps, keep_logits, threshold_masks
from rl_compress.text.holds import NO_HOLDS, Holds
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

    @property
    def has_confidence(self) -> bool:
        return self._is_chain and self.policy.settings.confidence

    @property
    def styles(self) -> Sequence[str]:
        return self.policy.settings.styles if self._is_chain else ()

    def check(self, request: Request) -> None:
        if self.decoder == "threshold" and (request.has_limit or request.keep or request.ratio):
            raise RlcError("a ratio, a length limit and phrases to keep need the chain or the tree decoder")
        if request.min_confidence and not self.has_confidence:
            raise RlcError("this model has no confidence; training with --reward slm+judge gives a chain policy one")
        if (request.min_confidence or request.alternatives) and self.decoder != "chain":
            raise RlcError("a lowest confidence and alternatives need a chain policy and the chain decoder")
        self._styled(request)

    def _styled(self, request: Request) -> Policy:
        if isinstance(self.policy, BiRnnChain):
            return self.policy.in_style(request.style)
        if request.style:
            raise RlcError(f"this model has no style {request.style}: it has no styles")
        return self.policy

    def __call__(self, sentences: Sequence[Sentence], request: Request) -> list[Mask]:
        return [decoded.mask for decoded in self.decode(sentences, request)]

    def decode(self, sentences: Sequence[Sentence], request: Request, holds: Sequence[Holds] = ()) -> list[Decoded]:
        self.check(request)
        shares = {index: _share(sentence, request) for index, sentence in enumerate(sentences) if len(sentence)}
        todo = [index for index, share in shares.items() if share < 1]
        records, ratios = [sentences[index] for index in todo], [shares[index] for index in todo]
        own_holds, policy = [holds[index] if holds else NO_HOLDS for index in todo], self._styled(request)
        if self.decoder == "chain":
            assert isinstance(policy, BiRnnChain)
            calibration, scored = policy.calibration, self.scored(records, request, own_holds, ratios)
            results = [decode_chain(record, request, calibration) for record in scored]
        else:
            if self.decoder == "tree":
                masks = [decode_tree(record, request) for record in self.scored(records, request, own_holds, ratios)]
            else:
                decided = self._by_token(threshold_masks, records, ratios, request)
                masks = list(map(_with_forced, records, decided, own_holds))
            results = list(map(Decoded, masks))
            if isinstance(policy, BiRnnChain) and self.has_confidence:
                results = list(map(Decoded, masks, map(confidence_of, records, chain_steps(policy, records), masks)))
        found, when_whole = dict(zip(todo, results, strict=True)), 1.0 if self.has_confidence else None
        return [found.get(index) or Decoded([True] * len(each), when_whole) for index, each in enumerate(sentences)]

    def scored(
        self, records: Sequence[Sentence], request: Request, holds: Sequence[Holds], ratios: Sequence[float]
    ) -> Iterator[ScoredRecord]:
        """Ready for the chain or the tree. `ratios` are what the policy is told."""
        policy = self._styled(request)
        if isinstance(policy, BiRnnChain) and self.decoder == "chain":
            return chain_records(policy, records, request.keep, self._lists, holds)
        rows = zip(records, self._by_token(keep_logits, records, ratios, request), holds, strict=True)
        return (
            tree_record(record, [logit - policy.cutoff for logit in logits], request.keep, self._lists, own)
            for record, logits, own in rows
        )

    def _by_token(
        self, score: Callable[..., list[Any]], records: Sequence[Sentence], ratios: Sequence[float], request: Request
    ) -> list[list[Any]]:
        split = request.split or self._is_chain  # a chain's memory is quadratic in its length
        parts = [(index, part) for index, each in enumerate(records) for part in (each.parts() if split else [each])]
        rows = score(self._styled(request), [part for _, part in parts], [ratios[index] for index, _ in parts])
        joined: list[list[Any]] = [[] for _ in records]
        for (index, _), row in zip(parts, rows, strict=True):
            joined[index] += row
        return joined


def _share(sentence: Sentence, request: Request) -> float:
    """What to ask the policy for: 0 leaves it free, and 1 or more leaves the text alone."""
    if not request.has_limit:
        return request.ratio or 0.0
    return min(request.ratio or 1.0, 1 / (request.load(sentence.text.strip()) or 1.0))


def _with_forced(record: Sentence, mask: Mask, holds: Holds) -> Mask:
    forced = holds.forced(record)
    return [keep or index in forced for index, keep in enumerate(mask)]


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
            fits = request.fits(sentence, [index < middle for index in range(size)])
            low, high = (middle, high) if fits else (low, middle - 1)
        masks.append([index < low for index in range(size)])
    return masks
