"""Scoring, then decoding: sentences and a request in, a mask for each out."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from rl_compress.decoding.chain_decoder import decode_chains
from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded, confidence_of
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.scorer import Scorer
from rl_compress.decoding.steps import with_own_parse
from rl_compress.decoding.tree_decoder import decode_tree, tree_record
from rl_compress.english.word_lists import word_lists
from rl_compress.errors import RlcError
from rl_compress.text.holds import NO_HOLDS, Holds
from rl_compress.text.sentence import Mask, Sentence

DECODERS = ("chain", "tree", "threshold")


def check_style(name: str | None, styles: Sequence[str]) -> None:
    if name and name not in styles:
        known = f"its styles are {', '.join(styles)}" if styles else "it has no styles"
        raise RlcError(f"this model has no style {name}: {known}")


class System:
    """The decoder is by default the chain for a chain policy, and the tree for any other."""

    def __init__(self, scorer: Scorer, decoder: str | None = None, guards: Path | None = None) -> None:
        has_parse = scorer.reads_parse or scorer.makes_parse
        suits_the_chain = scorer.is_chain and (has_parse or not guards)  # most word lists need a parse
        self.scorer, self.decoder = scorer, decoder or ("chain" if suits_the_chain else "tree")
        if self.decoder not in DECODERS:
            raise RlcError(f"unknown decoder {decoder!r}; use {', '.join(DECODERS)}")
        if self.decoder == "chain" and not scorer.is_chain:
            raise RlcError("the chain decoder needs a chain policy, such as birnn-chain; use tree or threshold")
        self._lists = word_lists(guards)

    @property
    def needs_parse(self) -> bool:
        return self.decoder == "tree" or self.scorer.reads_parse

    def check(self, request: Request) -> None:
        if self.decoder == "threshold" and (request.has_limit or request.keep or request.ratio):
            raise RlcError("a ratio, a length limit and phrases to keep need the chain or the tree decoder")
        if request.min_confidence and not self.scorer.has_confidence:
            raise RlcError("this model has no confidence; training with --reward slm+judge gives a chain policy one")
        if (request.min_confidence or request.alternatives) and self.decoder != "chain":
            raise RlcError("a lowest confidence and alternatives need a chain policy and the chain decoder")
        check_style(request.style, self.scorer.styles)

    def __call__(self, sentences: Sequence[Sentence], request: Request) -> list[Mask]:
        """For a corpus. Its parse is hidden from a system that would have none in use."""
        seen = sentences if self.needs_parse else [sentence.without_parse() for sentence in sentences]
        return [decoded.mask for decoded in self.decode(seen, request)]

    def decode(self, sentences: Sequence[Sentence], request: Request, holds: Sequence[Holds] = ()) -> list[Decoded]:
        self.check(request)
        shares = {index: _share(sentence, request) for index, sentence in enumerate(sentences) if len(sentence)}
        todo = [index for index, share in shares.items() if share < 1]
        records, ratios = [sentences[index] for index in todo], [shares[index] for index in todo]
        results = self._decoded(records, request, [holds[index] if holds else NO_HOLDS for index in todo], ratios)
        found, when_whole = dict(zip(todo, results, strict=True)), 1.0 if self.scorer.has_confidence else None
        return [found.get(index) or Decoded([True] * len(each), when_whole) for index, each in enumerate(sentences)]

    def _decoded(
        self, records: Sequence[Sentence], request: Request, holds: Sequence[Holds], ratios: Sequence[float]
    ) -> list[Decoded]:
        if self.decoder == "chain":
            calibration = self.scorer.calibration(request.style)
            return list(decode_chains(self.scored(records, request, holds, ratios), request, calibration))
        if self.decoder == "tree":
            masks = [decode_tree(record, request) for record in self.scored(records, request, holds, ratios)]
        else:
            masks = list(map(_with_forced, records, self._by_token(self.scorer.masks, records, ratios, request), holds))
        if not self.scorer.has_confidence:
            return list(map(Decoded, masks))
        steps = self.scorer.steps_by_record(records, request.style)
        return list(map(Decoded, masks, map(confidence_of, records, steps, masks)))

    def scored(
        self, records: Sequence[Sentence], request: Request, holds: Sequence[Holds], ratios: Sequence[float]
    ) -> Iterator[ScoredRecord]:
        """Ready for the chain or the tree. `ratios` are what the policy is told."""
        if self.decoder == "chain":
            chains = zip(records, self.scorer.steps_by_record(records, request.style), holds, strict=True)
            return (
                ScoredRecord(ChainSentence, with_own_parse(each, steps), steps, request.keep, self._lists, own)
                for each, steps, own in chains
            )
        rows = zip(records, self._by_token(self.scorer.logits, records, ratios, request), holds, strict=True)
        return (
            tree_record(record, [logit - self.scorer.cutoff for logit in logits], request.keep, self._lists, own)
            for record, logits, own in rows
        )

    def _by_token(
        self, score: Callable[..., list[Any]], records: Sequence[Sentence], ratios: Sequence[float], request: Request
    ) -> list[list[Any]]:
        split = request.split or self.scorer.is_chain  # a chain's memory is quadratic in its length
        parts = [(index, part) for index, each in enumerate(records) for part in (each.parts() if split else [each])]
        rows = score([part for _, part in parts], [ratios[index] for index, _ in parts], request.style)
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
