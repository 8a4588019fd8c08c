"""From one sentence's parse and its rules to a tree in which every selection obeys them."""

import math
from collections.abc import Iterable, Sequence
from operator import add
from typing import Self

from rl_compress.decoding.pruning import Frontier, PruningTree, best_subtrees
from rl_compress.decoding.scored_record import Demands, ScoredSentence, Squeeze
from rl_compress.english.repairs import repaired_tree
from rl_compress.english.rules.gather import Family, needs_of
from rl_compress.english.rules.headlines import is_dropped_in_headlines
from rl_compress.english.rules.leads import lead_words, needs_its_speaker
from rl_compress.english.rules.needs import Need
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence


class GuardedSentence(ScoredSentence):
    """A sentence under all the rules. Its scores say for each token how much better it is kept, in logits."""

    squeezes = tuple(Squeeze)
    room_pull = 2.0
    scores: Sequence[float]

    def __init__(self, sentence: Sentence, scores: Sequence[float], demands: Demands, lists: WordLists) -> None:
        super().__init__(sentence, scores, demands, lists)
        self._needs = needs_of(sentence, lists, (Family.GRAMMAR, Family.WHOLES, Family.MEANING)) + demands.needs
        self._leads = lead_words(sentence, lists)
        self._words = word_tree(sentence, lists)
        self.nodes = self._words.parents.keys()

    def favouring(self, bonuses: Sequence[float]) -> Self:
        return type(self)(self.sentence, list(map(add, self.scores, bonuses)), self.demands, self.lists)

    def frontier(self, squeeze: Squeeze, costs: Sequence[int], max_cost: float = math.inf) -> Frontier:
        return best_subtrees(self._tree(squeeze), self.scores, costs, max_cost)

    def shortest(self, costs: Sequence[int]) -> tuple[int, int]:
        cost, (_, words) = min(best_subtrees(self._tree(Squeeze.HEADLINE), self.scores, costs, pareto=True).items())
        return cost, words

    def _tree(self, squeeze: Squeeze) -> PruningTree:
        sentence, needs, leads = self.sentence, self._needs, self._leads
        if squeeze != Squeeze.FULL:
            needs = [need for need in needs if not need.soft]
        if squeeze == Squeeze.HEADLINE:
            needs = [need for need in needs if not is_dropped_in_headlines(sentence, need, self.lists)]
        else:
            leads = [lead for lead in leads if lead in sentence.roots or not needs_its_speaker(sentence, lead)]
        tree = guarded(self._words, sentence, needs, leads)
        tree.force(index for index in self.demands.forced if index in self.nodes)
        return tree


def word_tree(sentence: Sentence, lists: WordLists) -> PruningTree:
    repaired = repaired_tree(sentence, lists)
    return PruningTree(repaired.parents, required=repaired.required, links=repaired.links)


def guarded(words: PruningTree, sentence: Sentence, needs: Iterable[Need], leads: Sequence[int]) -> PruningTree:
    """A copy of a `word_tree` in which every selection meets the needs, and has one of the leads at its top."""
    tree = words.copy()
    parents = tree.parents
    tree.leads = {lead for lead in leads if lead in parents}
    thats = (index for index in parents if sentence.words[index] == "that" and sentence.deps[index] == "mark")
    tree.links |= {that for that in thats if parents[that] in leads}
    tree.links -= {link for link in tree.links if parents[link] == NO_HEAD}
    pairs = [(need.word, need.needed) for need in needs if need.word in parents and need.needed in parents]
    # Needs along an arc come first: they say which branches are free to move.
    for word, needed in sorted(pairs, key=lambda pair: parents[pair[1]] != pair[0]):
        _impose(tree, word, needed)
    return tree


def _impose(tree: PruningTree, word: int, needed: int) -> None:
    """Make every selection that holds `word` hold `needed`.

    Exact where one is above the other. Across branches, a tree can only err towards keeping: the optional branch
    that holds `word` is hung below `needed` or, failing that, `needed` stays whenever their common ancestor does.
    """
    if tree.parents[needed] == word:
        tree.required.add(needed)
        return
    up, down = tree.path(word), tree.path(needed)
    common = next(node for node in up if node in down)
    up, down = up[: up.index(common)], down[: down.index(common)]
    branch = next((node for node in reversed(up) if node not in tree.required), None)
    if down and branch is not None and tree.links.isdisjoint(up + down) and tree.leads.isdisjoint(down):
        tree.parents[branch] = needed
        up = up[: up.index(branch) + 1]
    else:
        tree.required.update(down)
    tree.leads.difference_update(up[2:] if word in tree.links else up)  # a link is absent where its own parent leads
