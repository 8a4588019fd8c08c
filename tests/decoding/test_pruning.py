import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import Bounds, LinearConstraint, milp

from rl_compress.data.prepare import load_corpus
from rl_compress.decoding.pruning import PruningTree, best_subtrees
from rl_compress.policies.registry import new_policy
from rl_compress.text.sentence import NO_HEAD
from rl_compress.training.datasets import sample_file


def solve_as_integer_program(tree, gains, costs, limit):
    """Variables: each node is kept; each node is the lead. None where it is infeasible."""
    size = len(gains)
    rows, bounds = [], []

    def constrain(coefficients, low, high):
        rows.append([sum(value for index, value in coefficients if index == column) for column in range(2 * size)])
        bounds.append((low, high))

    constrain([(size + node, 1) for node in tree.leads], 1, 1)
    constrain([(node, costs[node]) for node in tree.parents], 0, limit)
    for node, parent in tree.parents.items():
        constrain([(size + node, 1), (node, -1)], -1, 0)
        if parent == NO_HEAD:
            constrain([(node, 1), (size + node, -1)], 0, 0)
            continue
        unless_lead = [(size + parent, 1)] if node in tree.links else []
        constrain([(node, 1), (parent, -1), (size + node, -1), *unless_lead], -np.inf, 0)
        constrain([(size + node, 1), (parent, 1)], 0, 1)
        if node in tree.required:
            constrain([(node, 1), (parent, -1), *unless_lead], 0, np.inf)
    allowed = [node in tree.parents for node in range(size)] + [node in tree.leads for node in range(size)]
    objective = -np.array([*gains, *[0] * size])
    constraint = LinearConstraint(rows, *zip(*bounds, strict=True))
    result = milp(
        objective, constraints=constraint, integrality=1, bounds=Bounds(0, allowed), options={"mip_rel_gap": 0}
    )
    return -result.fun if result.success else None


@given(st.integers(1, 12), st.integers(1, 20), st.integers(0, 10_000), st.booleans())
def test_the_tree_algorithm_agrees_with_a_solver(size, limit, seed, pareto):
    rng = np.random.default_rng(seed)
    parents = {node: int(rng.integers(node)) if node else NO_HEAD for node in range(size)}

    def some():
        return {node for node in range(1, size) if rng.random() < 0.25}

    tree = PruningTree(parents, some(), some(), leads={0} | some())
    gains, costs = rng.normal(size=size).tolist(), rng.integers(0, 4, size).tolist()
    frontier = best_subtrees(tree, gains, costs, limit, pareto)
    assert max((gain for gain, _ in frontier.values()), default=None) == pytest.approx(
        solve_as_integer_program(tree, gains, costs, limit), abs=1e-5
    )
    for cost, (_, nodes) in frontier.items():
        assert cost == sum(costs[node] for node in range(size) if nodes >> node & 1)


def test_the_teacher_solves_its_integer_program():
    corpus = load_corpus([sample_file()])
    teacher = new_policy("ilp", {}, corpus).policy
    for example in list(corpus)[:25]:
        tree, gains, limit = teacher.program(example.sentence)
        frontier = best_subtrees(tree, gains, [1] * len(gains), limit, pareto=True)
        best = max((gain for gain, _ in frontier.values()), default=None)
        assert best == pytest.approx(solve_as_integer_program(tree, gains, [1] * len(gains), limit), abs=1e-5)
