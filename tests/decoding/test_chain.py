"""The search, against the enumeration of every path."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_compress.decoding.chain import ChainSearch
from rl_compress.decoding.path_tables import tables_together

WORDS = 6
PLACE = st.integers(1, WORDS)
PROBLEMS = st.tuples(st.integers(0, 999), st.lists(st.tuples(PLACE, PLACE), max_size=5), st.sets(PLACE, max_size=2))


def search_and_all_paths(seed, needs, forced):
    """The allowed paths come with their scores, best first."""
    scores = np.random.default_rng(seed).normal(size=(WORDS + 2, WORDS + 2))
    paths = [path for size in range(1, WORDS + 1) for path in combinations(range(1, WORDS + 1), size)]
    allowed = [path for path in paths if forced <= set(path) and all(b in path for a, b in needs if a in path)]
    scored = [(sum(scores[step] for step in pairwise((0, *path, WORDS + 1))), path) for path in allowed]
    return ChainSearch(scores, needs, forced), sorted(scored, reverse=True)


@given(PROBLEMS)
def test_the_k_best_are_all_the_allowed_paths_in_order(problem):
    search, expected = search_and_all_paths(*problem)
    assert [path.places for path in search.k_best()] == [path for _, path in expected]
    assert search.best().score == pytest.approx(expected[0][0])


@given(PROBLEMS, st.lists(st.integers(0, 4), min_size=WORDS, max_size=WORDS), st.integers(0, 15))
def test_each_cost_within_a_limit_gets_its_best_path(problem, costs, limit):
    search, expected = search_and_all_paths(*problem)
    best = {sum(costs[place - 1] for place in path): path for _, path in reversed(expected)}
    found = list(search.by_cost(costs, 0.5 * np.arange(limit + 1)))
    assert {path.cost: path.places for path in found} == {cost: path for cost, path in best.items() if cost <= limit}
    values = [path.score + 0.5 * path.cost for path in found]
    assert values == sorted(values, reverse=True)


def test_tables_made_together_equal_those_made_alone():
    random, problems = np.random.default_rng(0), []
    for words in random.integers(1, 12, 40):
        search = ChainSearch(
            random.normal(size=(words + 2, words + 2)), forced=random.integers(1, words + 1, words % 3)
        )
        problems += [search.problem(), search.problem(random.integers(0, 5, words).tolist(), int(random.integers(15)))]
    tables = dict(tables_together(problems))
    assert all(np.array_equal(tables[index], problem.table()) for index, problem in enumerate(problems))
