"""The best paths through a chain, exactly, under needs of the form "if this word stays, so does that one".

A path steps from the start, place 0, through the kept words to the end, the last place. `scores[i, j]` is for the step
from place i to place j.
"""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

# After this many splits of the search, a broken need is always met by keeping more. Few sentences take over ten.
MAX_SPLITS = 64


@dataclass(frozen=True)
class Path:
    places: tuple[int, ...]  # of the kept words
    score: float
    cost: int


class _Paths:
    """The best path of each cost, among those that hold all of `kept` and none of `dropped`."""

    def __init__(
        self, scores: np.ndarray, costs: Sequence[int], max_cost: int, kept: frozenset[int], dropped: frozenset[int]
    ) -> None:
        self.kept, self.dropped = kept, dropped
        self._scores, self._costs = scores, costs
        self._best = best = np.full((len(scores), max_cost + 1), -np.inf)  # [place, cost so far]
        self._earliest = [0] * len(scores)  # no step passes over a kept word
        best[0, 0] = earliest = 0
        for place in range(1, len(scores)):
            self._earliest[place] = earliest
            if place not in dropped and (room := max_cost + 1 - costs[place]) > 0:
                arriving = best[earliest:place, :room] + scores[earliest:place, place, None]
                best[place, costs[place] :] = arriving.max(0)
            if place in kept:
                earliest = place
        self.totals = best[-1]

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

    def best(self) -> Path:
        """Most best paths break no need, and the plain recursion finds those several times sooner than the search."""
        arriving, best, previous = self._scores.T.copy(), np.zeros(len(self._scores)), [0]
        earliest = 0  # no step passes over a forced word
        for place in range(1, len(best)):
            totals = best[earliest:place] + arriving[place, earliest:place]
            previous.append(earliest + (at := int(totals.argmax())))
            best[place] = totals[at]
            earliest = place if place in self._forced else earliest
        places = [previous[-1]]
        while places[-1]:
            places.append(previous[places[-1]])
        path = Path(tuple(reversed(places[:-1])), float(best[-1]), 0)
        return path if self._first_in_need(path) is None else next(self.k_best())

    def k_best(self) -> Iterator[Path]:
        """Every path, best first."""
        free, tie = [0] * len(self._scores), count()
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
        return self._ranked([0, *costs, 0], bonuses, self._forced, frozenset())

    def _ranked(
        self, costs: Sequence[int], bonuses: np.ndarray, kept: frozenset[int], dropped: frozenset[int]
    ) -> Iterator[Path]:
        tie, splits, done = count(), 0, set()
        waiting: list[tuple[float, int, _Paths, list[int]]] = []

        def wait(paths: _Paths, rising_costs: list[int]) -> None:
            if rising_costs:
                value = paths.totals[rising_costs[-1]] + bonuses[rising_costs[-1]]
                heapq.heappush(waiting, (-value, next(tie), paths, rising_costs))

        def add(kept: frozenset[int], dropped: frozenset[int]) -> None:
            if kept.isdisjoint(dropped):
                paths = _Paths(self._scores, costs, len(bonuses) - 1, kept, dropped)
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
        kept = set(path.places)
        return next((word for word in path.places if not kept.issuperset(self._needs.get(word, ()))), None)


def _closure(words: Iterable[int], links: dict[int, list[int]]) -> frozenset[int]:
    found = set(words)
    waiting = list(found)
    while waiting:
        new = set(links.get(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return frozenset(found)
