"""One limit for many sentences. Room goes, step by step, to wherever it buys the most."""

import heapq
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from rl_compress.decoding.pruning import as_mask
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord, ScoredSentence
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask

# So that a whole sentence goes only when nothing else fits, and then a late one before an early one.
_PRESENCE = 1e7
_LATER_SQUEEZE = 4.0  # in the scores' units
# The last of the room is not worth a much worse sentence than the one that did not fit.
_WORST_FILLER = 3.0
_LEAST_CONFIDENCE = 0.4  # with so many ways to save room, no sentence need be ruined
_TRIES, _ROUNDING = 12, 1e-9
# With a question: what a word of average bearing adds to its score, and what any sentence is worth beside the best.
_BEARING_NATS, _LEAST_RELEVANCE = 1.0, 1e-4


class Bearing(NamedTuple):
    """What one sentence has to do with a question."""

    sentence: float  # the chance that it holds the answer
    tokens: np.ndarray  # each one's share of that


class _Option(NamedTuple):
    cost: float  # as a share of the limit
    value: float
    selection: int


class Budget:
    """`may_go` says for each record whether all of it can be left out, and `bearings` has a list for each."""

    def __init__(
        self,
        records: Sequence[ScoredRecord],
        may_go: Sequence[bool],
        request: Request,
        bearings: Sequence[Sequence[Bearing]] | None = None,
    ) -> None:
        self._records, self._request = records, request
        self._options: list[list[_Option]] = []  # for each sentence, from the cheapest
        for number, record in enumerate(records):
            sentences = [sentence for _, sentence in record.sentences]
            own = bearings[number] if bearings else None
            is_anchored = may_go[number] or not all(sentence.may_go for sentence in sentences)
            anchor = -1 if is_anchored else int(np.argmax([bearing.sentence for bearing in own])) if own else 0
            for index, sentence in enumerate(sentences):
                options = self._for_question(sentence, own[index]) if own else self._by_score(sentence, index)
                nothing = [_Option(0.0, 0.0, 0)] * (sentence.may_go and index != anchor)
                self._options.append(nothing + sorted(options))

    def _by_score(self, sentence: ScoredSentence, position: int) -> list[_Option]:
        options = list(self._costed(sentence))
        presence = _PRESENCE * self._request.split * min(options).cost * (1 + 1 / (1 + position))
        return [
            each._replace(value=presence + each.value + sentence.room_pull * each.selection.bit_count())
            for each in options
        ]

    def _for_question(self, sentence: ScoredSentence, bearing: Bearing) -> list[_Option]:
        shares, options = bearing.tokens, []
        for option in self._costed(sentence.favouring(_BEARING_NATS * len(shares) * shares)):
            answer_stays = shares[as_mask(option.selection, len(shares))].sum()
            reads_well = sentence.confidence(option.selection)
            reads_well = math.exp(min(0.0, option.value) / 10) if reads_well is None else reads_well
            options.append(option._replace(value=(bearing.sentence + _LEAST_RELEVANCE) * answer_stays * reads_well))
        return options

    def _costed(self, sentence: ScoredSentence) -> Iterator[_Option]:
        """The best selection of each number of words, valued by its score."""
        source, punctuator, shortest = sentence.sentence, Punctuator(sentence.sentence), math.inf
        for number, squeeze in enumerate(sentence.squeezes):
            frontier = sentence.frontier(squeeze, [1] * len(source), min(len(source), shortest - 1))
            surest = max((sentence.confidence(selection) or 0.0 for _, selection in frontier.values()), default=0.0)
            for gain, selection in frontier.values():
                if (sentence.confidence(selection) or 0.0) < _LEAST_CONFIDENCE * surest:
                    continue
                text = rebuild(source, punctuator(as_mask(selection, len(source)), sentence.demands.forced)).text
                yield _Option(self._request.load(" " + text) + _ROUNDING, gain - number * _LATER_SQUEEZE, selection)
            shortest = min(frontier, default=shortest)

    def spend(self, load_of: Callable[[Sequence[Mask]], float]) -> list[Mask]:
        """A mask for each record: the best that fit, or else the shortest.

        `load_of` measures the final text. It holds markup too, and a tokenizer's counts do not quite add up, so the
        room is found by trial.
        """
        least = sum(options[0].cost for options in self._options)
        best = self._masks([options[0] for options in self._options])
        spare = 1 - load_of(best)
        room, too_much, best_spent = least + spare, math.inf, least
        for _ in range(_TRIES * (spare > 0)):
            chosen = _chosen(self._options, room + _ROUNDING * len(self._options) + _ROUNDING)
            if (spent := sum(option.cost for option in chosen)) <= best_spent:
                break
            if (spare := 1 - load_of(masks := self._masks(chosen))) >= 0:
                best, best_spent = masks, spent
            else:
                too_much = spent
            room = (
                spent + spare
                if spent + spare < too_much and spent + spare > best_spent
                else (best_spent + too_much) / 2
            )
            if math.isinf(room):
                break
        return best

    def _masks(self, chosen: Sequence[_Option]) -> list[Mask]:
        selections = (option.selection for option in chosen)
        return [record.joined(list(islice(selections, len(record.ranges)))) for record in self._records]


def _chosen(options: Sequence[Sequence[_Option]], room: float) -> list[_Option]:
    """From each sentence's cheapest option, take the step that adds most value for its cost, while any fits."""
    chosen = [own[0] for own in options]
    room -= sum(option.cost for option in chosen)

    def best_step(index: int, most: float) -> Iterator[tuple[float, int, _Option]]:
        now = chosen[index]
        longer = (each for each in options[index] if _ROUNDING < each.cost - now.cost <= most)
        steps = (((now.value - each.value) / (each.cost - now.cost), index, each) for each in longer)
        return iter(heapq.nsmallest(1, steps))

    waiting = [step for index in range(len(options)) for step in best_step(index, math.inf)]
    heapq.heapify(waiting)
    worst_loss = math.inf
    while waiting and waiting[0][0] <= worst_loss:
        loss, index, option = heapq.heappop(waiting)
        if fits := (cost := option.cost - chosen[index].cost) <= room:
            chosen[index], room = option, room - cost
        elif loss > 0:
            worst_loss = min(worst_loss, _WORST_FILLER * loss)
        for step in best_step(index, math.inf if fits else room):
            heapq.heappush(waiting, step)
    return chosen
