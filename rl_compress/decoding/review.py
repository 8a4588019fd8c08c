"""A second look at a decoded record: how sure it is, a longer output where that is too little, and the runners-up."""

import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.pruning import as_bits
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.steps import Steps
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence

_RIVALS_TRIED = 8  # under a limit, before a longer output is allowed
_SENTENCES_VARIED = 8  # of a long record, the least sure ones
_TINY = 1e-9


@dataclass(frozen=True)
class Decoded:
    mask: Mask
    confidence: float | None = None
    alternatives: Sequence["Decoded"] = ()

    def undone(self) -> "Decoded":
        return Decoded([True] * len(self.mask), None if self.confidence is None else 1.0)


def confidence_of(source: Sentence, steps: Sequence[Steps], mask: Mask) -> float | None:
    """The chance that every sentence's compression is acceptable; None for a policy that does not know."""
    return None if steps[0].risks is None else math.prod(_confidences(source, steps, mask))


def _confidences(source: Sentence, steps: Sequence[Steps], mask: Mask) -> list[float]:
    pairs = zip(source.tree_ranges(), steps, strict=True)
    return [own.confidence(own.places(mask[tokens.start : tokens.stop])) for tokens, own in pairs]


def reviewed(record: ScoredRecord[ChainSentence], mask: Mask, request: Request) -> Decoded:
    def with_confidence(mask: Mask) -> Decoded:
        return Decoded(mask, confidence_of(record.source, record.scores, mask))

    def is_sure(candidate: Decoded) -> bool:
        return (candidate.confidence or 0.0) >= (request.min_confidence or 0.0)

    result = with_confidence(mask)
    if not is_sure(result):
        rivals = _runners_up(record, mask, request, _RIVALS_TRIED) if request.has_limit else ()
        fitting = next(filter(is_sure, map(with_confidence, rivals)), None)
        result = fitting or with_confidence(_backed_off(record, mask, request.min_confidence or 0.0))
    if not request.alternatives:
        return result
    others = map(with_confidence, _runners_up(record, result.mask, request, 2 * request.alternatives + 4))
    return Decoded(result.mask, result.confidence, list(islice(filter(is_sure, others), request.alternatives)))


def _replaced(words: int, tokens: range, selection: int) -> int:
    return words & ~(((1 << len(tokens)) - 1) << tokens.start) | selection << tokens.start


def _backed_off(record: ScoredRecord[ChainSentence], mask: Mask, wanted: float) -> Mask:
    """Lengthen the least sure sentence, again and again. A whole sentence has a confidence of 1, so this ends."""
    steps = record.scores
    words, confidences = as_bits(mask), _confidences(record.source, steps, mask)
    doubts = [
        (math.log(max(confidence, _TINY)), index) for index, confidence in enumerate(confidences) if confidence < 1
    ]
    heapq.heapify(doubts)
    total = sum(doubt for doubt, _ in doubts)
    longer: dict[int, list[tuple[float, int]]] = {}  # by sentence; the shortest comes last
    while doubts and total < math.log(wanted) + _TINY:
        doubt, index = heapq.heappop(doubts)
        tokens, sentence = record.sentences[index]
        if index not in longer:
            size = len(steps[index].places(mask[tokens.start : tokens.stop]))
            paths = sorted(sentence.by_length(), key=lambda each: -each[0].cost)
            longer[index] = [(steps[index].confidence(path.places), bits) for path, bits in paths if path.cost > size]
        confidence, selection = longer[index].pop()
        if (less := math.log(max(confidence, _TINY))) > doubt:
            total, doubt, words = total + less - doubt, less, _replaced(words, tokens, selection)
        if doubt < 0:
            heapq.heappush(doubts, (doubt, index))
    return record.punctuated(words)


def _runners_up(record: ScoredRecord[ChainSentence], mask: Mask, request: Request, count: int) -> Iterator[Mask]:
    """Distinct texts within any limit, best first. Each differs from `mask` in one sentence."""
    steps, words, rivals = record.scores, as_bits(mask), []
    confidences = [0.0] * len(steps) if steps[0].risks is None else _confidences(record.source, steps, mask)
    for index in sorted(range(len(steps)), key=confidences.__getitem__)[:_SENTENCES_VARIED]:
        tokens, sentence = record.sentences[index]
        if places := steps[index].places(mask[tokens.start : tokens.stop]):
            found = sentence.rivals(None if request.is_free and not request.min_confidence else len(places), count)
            rivals += [(loss, _replaced(words, tokens, selection)) for loss, selection in found]
    seen = {rebuild(record.source, mask).text.lower()}
    for _, selection in sorted(rivals):
        rival = record.punctuated(selection)
        if (text := rebuild(record.source, rival).text.lower()) not in seen and request.fits(record.source, rival):
            seen.add(text)
            yield rival
