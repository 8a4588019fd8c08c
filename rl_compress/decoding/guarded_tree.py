"""From one sentence's parse and its guards to a tree in which every selection obeys them."""

from collections.abc import Iterable, Sequence
from enum import Enum

from rl_compress.decoding.pruning import NO_PARENT, PruningTree
from rl_compress.english.rules.grammar import grammar_needs
from rl_compress.english.rules.headlines import is_dropped_in_headlines
from rl_compress.english.rules.leads import lead_words, needs_its_speaker
from rl_compress.english.rules.meaning import meaning_needs
from rl_compress.english.rules.needs import Need
from rl_compress.english.rules.wholes import name_runs, whole_needs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import is_word


class Style(Enum):
    """Each gives up more than the one before, and is used only where that one cannot meet the length."""

    FULL = 1
    PLAIN = 2  # without the soft needs, which merely read better
    HEADLINE = 3  # also without articles, some auxiliaries, the closing stop, and the name behind a quoted "he"


class GuardedSentence:
    """A sentence of one tree, under all the guards. `forced` are tokens that must stay."""

    def __init__(self, sentence: Sentence, forced: Sequence[int], lists: WordLists) -> None:
        self.sentence, self.forced, self._lists = sentence, forced, lists
        self._needs = [*grammar_needs(sentence, lists), *whole_needs(sentence, lists), *meaning_needs(sentence, lists)]
        self._leads = lead_words(sentence, lists)
        self._words = word_tree(sentence, lists)
        self.nodes = self._words.parents.keys()

    def tree(self, style: Style) -> PruningTree:
        sentence, needs, leads = self.sentence, self._needs, self._leads
        if style != Style.FULL:
            needs = [need for need in needs if not need.soft]
        if style == Style.HEADLINE:
            needs = [need for need in needs if not is_dropped_in_headlines(sentence, need, self._lists)]
        else:
            leads = [lead for lead in leads if lead in sentence.roots or not needs_its_speaker(sentence, lead)]
        tree = guarded(self._words, sentence, needs, leads)
        tree.force(index for index in self.forced if index in self.nodes)
        return tree


def word_tree(sentence: Sentence, lists: WordLists) -> PruningTree:
    """The nodes are the words, and the root whatever it is. Punctuation follows from them afterwards."""
    nodes = {index for index, head in enumerate(sentence.heads) if head == NO_HEAD or is_word(sentence, index)}
    tree = PruningTree({index: _word_above(sentence, index, nodes) for index in sorted(nodes)})
    _rehang_conjuncts(sentence, tree)
    _rehang_names(sentence, tree, lists)
    return tree


def guarded(words: PruningTree, sentence: Sentence, needs: Iterable[Need], leads: Sequence[int]) -> PruningTree:
    """A copy of a `word_tree` in which every selection meets the needs, and has one of the leads at its top."""
    tree = words.copy()
    parents = tree.parents
    tree.leads = {lead for lead in leads if lead in parents}
    thats = (index for index in parents if sentence.words[index] == "that" and sentence.deps[index] == "mark")
    tree.links |= {that for that in thats if parents[that] in leads}
    tree.links -= {link for link in tree.links if parents[link] == NO_PARENT}
    pairs = [(need.word, need.needed) for need in needs if need.word in parents and need.needed in parents]
    # Needs along an arc come first: they say which branches are free to move.
    for word, needed in sorted(pairs, key=lambda pair: parents[pair[1]] != pair[0]):
        _impose(tree, word, needed)
    return tree


def _word_above(sentence: Sentence, index: int, nodes: set[int]) -> int:
    head = sentence.heads[index]
    while head != NO_HEAD and head not in nodes:
        head = sentence.heads[head]
    return NO_PARENT if head == NO_HEAD else head


def _rehang(tree: PruningTree, node: int, parent: int) -> None:
    if node in tree.parents and parent in tree.parents and node not in tree.path(parent):
        tree.parents[node] = parent


def _rehang_conjuncts(sentence: Sentence, tree: PruningTree) -> None:
    """ "And" goes with what follows it, and "A, B and C" may become "A and C" but not "A, B"."""
    for index in list(tree.parents):
        head = sentence.heads[index]
        if sentence.deps[index] != "cc" or head not in tree.parents or index < head:
            continue
        last = next((c for c in sentence.children[head] if c > index and sentence.deps[c] == "conj"), None)
        if last not in tree.parents:
            # The parser missed the conjunct. The next phrase will do, so that "and" never ends the output.
            after = next((i for i in range(index + 1, len(sentence)) if i in tree.parents), None)
            path = tree.path(after) if after is not None else []
            if phrase := [node for node in path if node not in tree.path(index) and index not in path]:
                _rehang(tree, index, phrase[-1])
                tree.required.add(index)
            continue
        assert last is not None
        _rehang(tree, index, last)
        tree.links.add(index)
        tree.required.add(index)
        middle = []
        while sentence.deps[head] == "conj" and not any(
            sentence.deps[c] == "cc" for c in sentence.children[sentence.heads[head]]
        ):
            middle.append(head)
            head = sentence.heads[head]
        _rehang(tree, last, head)
        for conjunct in middle:
            _rehang(tree, conjunct, last)


def _rehang_names(sentence: Sentence, tree: PruningTree, lists: WordLists) -> None:
    """The parser hangs all of "former Leeds striker" on the surname; here it hangs on "striker", and goes with it."""
    runs = name_runs(sentence, lists)
    for run in runs:
        tops = [index for index in run if sentence.heads[index] not in run]
        for top in tops[:-1]:
            if tree.parents[top] != NO_PARENT:
                _rehang(tree, top, tops[-1])
    for run in runs:
        name = run[-1]
        before = [node for node in sentence.children[name] if node < run.start and tree.parents.get(node) == name]
        roles = [node for node in before if sentence.tags[node].startswith("NN") and sentence.deps[node] != "poss"]
        for node in before if roles else ():
            if node < roles[-1]:
                _rehang(tree, node, roles[-1])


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
