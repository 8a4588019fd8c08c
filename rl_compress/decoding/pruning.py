"""The best subtree of each size, exactly, by dynamic programming over a tree."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rl_compress.text.sentence import NO_HEAD
from rl_compress.text.tree import WordTree

# For each total cost, the best gain and the nodes that reach it, as the bits of an integer.
Frontier = dict[int, tuple[float, int]]


@dataclass
class PruningTree(WordTree):
    """A selection is one lead and some nodes below it, each with its parent."""

    leads: set[int] = field(default_factory=set, kw_only=True)  # nodes that may be the top

    def copy(self) -> "PruningTree":
        return PruningTree(dict(self.parents), set(self.required), set(self.links), leads=set(self.leads))

    def force(self, nodes: Iterable[int]) -> None:
        """Every selection will hold these nodes."""
        for node in nodes:
            path = self.path(node)
            self.required.update(path)
            allowed = path[2:] if node in self.links else path
            self.leads &= {*allowed, path[-1]}


def best_subtrees(
    tree: PruningTree, gains: Sequence[float], costs: Sequence[int], max_cost: float = math.inf, pareto: bool = False
) -> Frontier:
    """With `pareto`, a selection is left out where a cheaper one gains as much."""
    children: dict[int, list[int]] = {node: [] for node in (NO_HEAD, *tree.parents)}
    for node, parent in tree.parents.items():
        children[parent].append(node)
    order = list(children[NO_HEAD])
    for node in order:
        order.extend(children[node])

    below: dict[int, Frontier] = {}  # selections within a node's subtree that keep the node
    best: Frontier = {}
    for node in reversed(order):
        frontier: Frontier = {costs[node]: (gains[node], 1 << node)} if costs[node] <= max_cost else {}
        for child in children[node]:
            if child not in tree.links:
                frontier = combine(frontier, below.pop(child), child not in tree.required, max_cost, pareto)
        if node in tree.leads:
            for cost, (gain, nodes) in frontier.items():
                if cost not in best or gain > best[cost][0]:
                    best[cost] = gain, nodes
        for child in children[node]:
            if child in tree.links:
                frontier = combine(frontier, below.pop(child), child not in tree.required, max_cost, pareto)
        below[node] = frontier
    return best


def combine(first: Frontier, second: Frontier, optional: bool, max_cost: float, pareto: bool) -> Frontier:
    """A selection from each; or from the first alone, if the second is optional."""
    combined = dict(first) if optional else {}
    for cost, (gain, nodes) in first.items():
        for other_cost, (other_gain, other_nodes) in second.items():
            total = cost + other_cost
            if total <= max_cost and (total not in combined or gain + other_gain > combined[total][0]):
                combined[total] = gain + other_gain, nodes | other_nodes
    if not pareto:
        return combined
    undominated: Frontier = {}
    highest = -math.inf
    for cost in sorted(combined):
        if combined[cost][0] > highest:
            highest = combined[cost][0]
            undominated[cost] = combined[cost]
    return undominated


def as_mask(nodes: int, length: int) -> list[bool]:
    bits = format(nodes, f"0{length}b")
    return [bit == "1" for bit in reversed(bits)][:length]


def as_bits(mask: Sequence[bool]) -> int:
    return int("0" + "".join("01"[keep] for keep in reversed(mask)), 2)
