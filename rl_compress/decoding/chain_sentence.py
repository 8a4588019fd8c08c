"""One sentence under a chain policy's scores and the hard rules."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count, islice
from typing import Self

import numpy as np

from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.chain import ChainSearch, Path
from rl_compress.decoding.path_tables import Problem
from rl_compress.decoding.pruning import Frontier, as_mask
from rl_compress.decoding.scored_record import Demands, ScoredSentence, Squeeze
from rl_compress.decoding.steps import Steps
from rl_compress.english.rules.gather import hard_needs
from rl_compress.english.rules.leads import statement_needs
from rl_compress.english.rules.needs import Need
from rl_compress.english.rules.promises import context_needs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.text.tree import is_verb, tree_faults

# Under a limit, a sentence is worth this many nats by being there at all.
_SENTENCE_WORTH = 6.0
# A path this many nats less likely than the best may well be wreckage.
_FAR_FROM_BEST = 8.0
_HOPELESS = 0.1  # with no parse to ask, it is wreckage if its confidence is lower than this too
# What a runner-up pays for each word by which its length differs, where a length was asked for.
_LENGTH_PULL = 1.5


class ChainSentence(ScoredSentence):
    squeezes = (Squeeze.HEADLINE,)  # it has no grammar rules to give up
    room_pull = 1.6
    scores: Steps

    def __init__(self, sentence: Sentence, scores: Steps, demands: Demands, lists: WordLists) -> None:
        super().__init__(sentence, scores, demands, lists)
        self._needs = [*hard_needs(sentence, lists), *demands.needs]
        self._needs += context_needs(sentence, demands.forced) if sentence.is_parsed else ()

    def _search_under(self, needs: Sequence[Need]) -> ChainSearch:
        place = dict(zip(self.scores.words, count(1)))
        pairs = [
            (place[need.word], place[need.needed]) for need in needs if need.word in place and need.needed in place
        ]
        forced = [place[token] for token in (*self.demands.forced, *self.demands.settled) if token in place]
        return ChainSearch(self.scores.scores, pairs, forced)

    @cached_property
    def _search(self) -> ChainSearch:
        """For a length that is asked for."""
        statements = statement_needs(self.sentence, self.lists) if self.sentence.is_parsed else ()
        return self._search_under([*self._needs, *statements])

    @cached_property
    def _free_search(self) -> ChainSearch:
        return self._search_under(self._needs)

    def first_problems(
        self, costs: Sequence[int] | None, max_cost: float = math.inf
    ) -> Iterator[tuple[ChainSearch, Problem]]:
        """Those with which decoding begins: for a length under these costs, or without them for `best`."""
        search = self._free_search if costs is None else self._search
        if costs is None or max_cost < math.inf:  # a limit's paths are compared with the best of all
            yield search, search.problem()
        if costs is not None:
            own_costs = [costs[token] for token in self.scores.words]
            yield search, search.problem(own_costs, int(min(max_cost, sum(own_costs))))

    def favouring(self, bonuses: Sequence[float]) -> Self:
        arrivals = np.array([0.0, *(bonuses[token] for token in self.scores.words), 0.0])
        steps = replace(self.scores, scores=self.scores.scores + arrivals)
        return type(self)(self.sentence, steps, self.demands, self.lists)

    def only_within(self, tokens: range, mask: Mask) -> Self:
        """Only these tokens may go, and none comes back."""
        settled = [index for index, keep in enumerate(mask) if keep and index not in tokens]
        bans = [0.0 if keep else -math.inf for keep in mask]
        return type(self)(self.sentence, self.scores, self.demands._replace(settled=settled), self.lists).favouring(
            bans
        )

    def confidence(self, selection: int) -> float | None:
        places = self.scores.places(as_mask(selection, len(self.sentence)))
        return None if self.scores.risks is None else self.scores.confidence(places)

    @cached_property
    def _best(self) -> Path:
        return self._search.best()

    def best(self) -> int:
        return self._selection(self._free_search.best())

    def at_ratio(self, ratio: float, calibration: Calibration) -> int:
        size = len(self.scores.words)
        return self._selection(next(self._search.by_cost([1] * size, calibration.bonuses(size, ratio))))

    def by_length(self) -> Iterator[tuple[Path, int]]:
        """The best path of each number of words, with its selection."""
        size = len(self.scores.words)
        return ((path, self._selection(path)) for path in self._search.by_cost([1] * size, np.zeros(size + 1)))

    def rivals(self, words: int | None, count: int) -> list[tuple[float, int]]:
        """The next best selections, each with how far it trails: of any length, or of about this many words."""
        if words is None:
            ranked = [(path.score, path) for path in islice(self._free_search.k_best(), count + 1)]
        else:
            size = len(self.scores.words)
            bonuses = -_LENGTH_PULL * np.abs(np.arange(size + 1) - words)
            paths = (path for path in self._search.by_cost([1] * size, bonuses) if not self._is_wreckage(path))
            ranked = [(path.score + bonuses[path.cost], path) for path in islice(paths, 2 * count + 1)]
        return [(ranked[0][0] - value, self._selection(path)) for value, path in ranked]

    def frontier(self, squeeze: Squeeze, costs: Sequence[int], max_cost: float = math.inf) -> Frontier:
        paths = self._statements(costs, max_cost, 0.0)
        return {path.cost: (path.score - self._best.score + _SENTENCE_WORTH, self._selection(path)) for path in paths}

    def best_first(self, squeeze: Squeeze, costs: Sequence[int], max_cost: int, pull: float) -> Iterator[int]:
        return map(self._selection, self._statements(costs, max_cost, pull))

    def _statements(self, costs: Sequence[int], max_cost: float, pull: float) -> Iterator[Path]:
        own_costs = [costs[token] for token in self.scores.words]
        paths = self._search.by_cost(own_costs, pull * np.arange(min(max_cost, sum(own_costs)) + 1))
        return (path for path in paths if not self._is_wreckage(path))

    def _is_wreckage(self, path: Path) -> bool:
        """Any one word would meet a limit. This tells a short output from one that should be `cannot_fit`."""
        if len(path.places) == len(self.scores.words):
            return False
        if not self.sentence.is_parsed:
            is_doubtful = self.scores.risks is None or self.scores.confidence(path.places) < _HOPELESS
            return is_doubtful and path.score <= self._best.score - _FAR_FROM_BEST
        sentence, mask = self.sentence, as_mask(self._selection(path), len(self.sentence))
        predicates = (token for token in self.scores.words if sentence.deps[token] not in ("amod", "compound"))
        verbs = [mask[token] for token in predicates if is_verb(sentence, token)]
        if verbs and not any(verbs) and path.score < self._best.score:
            return True
        if path.score > self._best.score - _FAR_FROM_BEST:
            return False
        faults = tree_faults(sentence, mask)
        return bool(faults.extra_tops) or any(not sentence.deps[token].startswith("aux") for token in faults.missing)

    def _selection(self, path: Path) -> int:
        return sum(1 << self.scores.words[place - 1] for place in path.places)
