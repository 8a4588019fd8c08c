"""The best paths through a chain, exactly, under needs of the form "if this word stays, so does that one".

A path steps from the start, place 0, through the kept words to the end, the last place. `scores[i, j]` is for the step
from place i to place j.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from rl_compress.decoding.path_tables import Problem, tables_together

# After this many splits of the search, a broken need is always met by keeping more. Few sentences take over ten.
MAX_SPLITS = 64


@dataclass(frozen=True)
class Path:
    places: tuple[int, ...]  # of the kept words
    score: float
    cost: int


class _Paths:
    """A problem's answers."""

    def __init__(self, problem: Problem, table: np.ndarray | None = None) -> None:
        self._scores, self._costs, _, self.kept, self.dropped = problem
        self._best, self._earliest = problem.table() if table is None else table, problem.earliest()
        self.totals = self._best[-1]

    def path(self, total_cost: int) -> Path:
        places, place, cost = [], len(self._scores) - 1, total_cost
        while place:
            cost -= self._costs[place]
            earliest = self._earliest[place]
            place = earliest + int((self._best[earliest:place, cost] + self._scores[earliest:place, place]).argmax())
            places.append(place)
        return Path(tuple(reversed(places[:-1])), float(self.totals[total_cost]), total_cost)


class ChainSearch:
    """Where the best path breaks a need, the search splits: either both words stay, or the first goes."""

    def __init__(self, scores: np.ndarray, needs: Iterable[tuple[int, int]] = (), forced: Iterable[int] = ()) -> None:
        self._scores = scores.astype(np.float64)
        self._scores[0, -1] = -np.inf  # some word stays
        self._needs: dict[int, list[int]] = {}
        self._needed_by: dict[int, list[int]] = {}
        for word, needed in needs:
            self._needs.setdefault(word, []).append(needed)
            self._needed_by.setdefault(needed, []).append(word)
        self._forced = _closure(forced, self._needs)
        self._prepared: dict[tuple[object, ...], np.ndarray] = {}  # tables, by their problems without the scores

    def problem(self, costs: Sequence[int] | None = None, max_cost: int = 0) -> Problem:
        """The one with which `by_cost` begins, or without costs `best`."""
        own = (0,) * len(self._scores) if costs is None else (0, *costs, 0)
        return Problem(self._scores, own, max_cost, self._forced)

    def _paths(self, problem: Problem) -> _Paths:
        return _Paths(problem, self._prepared.get(problem[1:]))

    def best(self) -> Path:
        path = self._paths(self.problem()).path(0)
        return path if self._first_in_need(path) is None else next(self.k_best())

    def k_best(self) -> Iterator[Path]:
        """Every path, best first."""
        free, tie = (0,) * len(self._scores), count()
        waiting: list[tuple[float, int, Path, frozenset[int], frozenset[int]]] = []

        def add(kept: frozenset[int], dropped: frozenset[int]) -> None:
            if path := next(self._ranked(free, np.zeros(1), kept, dropped), None):
                heapq.heappush(waiting, (-path.score, next(tie), path, kept, dropped))

        add(self._forced, frozenset())
        while waiting:
            _, _, path, kept, dropped = heapq.heappop(waiting)
            yield path
            # Each other path has a first word at which it differs from this one.
            for place in sorted(set(range(1, len(free) - 1)) - kept - dropped):
                if place in path.places:
                    add(kept, dropped | {place})
                    kept |= {place}
                else:
                    add(kept | {place}, dropped)
                    dropped |= {place}

    def by_cost(self, costs: Sequence[int], bonuses: np.ndarray) -> Iterator[Path]:
        """The best path of each cost below len(bonuses), in falling order of score plus the bonus for that cost.

        `costs` are for the words, without the two ends.
        """
        return self._ranked((0, *costs, 0), bonuses, self._forced, frozenset())

    def _ranked(
        self, costs: tuple[int, ...], bonuses: np.ndarray, kept: frozenset[int], dropped: frozenset[int]
    ) -> Iterator[Path]:
        tie, splits, done = count(), 0, set()
        waiting: list[tuple[float, int, _Paths, list[int]]] = []

        def wait(paths: _Paths, rising_costs: list[int]) -> None:
            if rising_costs:
                value = paths.totals[rising_costs[-1]] + bonuses[rising_costs[-1]]
                heapq.heappush(waiting, (-value, next(tie), paths, rising_costs))

        def add(kept: frozenset[int], dropped: frozenset[int]) -> None:
            if kept.isdisjoint(dropped):
                paths = self._paths(Problem(self._scores, costs, len(bonuses) - 1, kept, dropped))
                values = paths.totals + bonuses
                order = values.argsort()
                wait(paths, order[np.isfinite(values[order])].tolist())

        add(kept, dropped)
        while waiting:
            _, _, paths, rising_costs = heapq.heappop(waiting)
            if (cost := rising_costs.pop()) not in done:
                path = paths.path(cost)
                if (word := self._first_in_need(path)) is not None:
                    splits += 1
                    add(paths.kept | _closure([word], self._needs), paths.dropped)
                    if splits <= MAX_SPLITS:
                        add(paths.kept, paths.dropped | _closure([word], self._needed_by))
                    continue
                done.add(cost)
                yield path
            wait(paths, rising_costs)

    def _first_in_need(self, path: Path) -> int | None:
        kept, needs = set(path.places), self._needs
        return next((word for word in path.places if word in needs and not kept.issuperset(needs[word])), None)


def prepare_together(searches: Sequence[tuple[ChainSearch, Problem]]) -> None:
    """Solve each search's first problem ahead of time, all at once. Most searches need no other."""
    for index, table in tables_together([problem for _, problem in searches]):
        search, problem = searches[index]
        search._prepared[problem[1:]] = table


def _closure(words: Iterable[int], links: dict[int, list[int]]) -> frozenset[int]:
    found = set(words)
    waiting = list(found)
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return frozenset(found)
