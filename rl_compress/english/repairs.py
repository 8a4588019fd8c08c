"""The parser's tree over the words alone, with the arcs moved that would make pruning it go wrong."""

from rl_compress.english.rules.wholes import name_runs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import WordTree, is_word


def repaired_tree(sentence: Sentence, lists: WordLists) -> WordTree:
    """The nodes are the words, and the root whatever it is. Punctuation follows from them afterwards."""
    nodes = {index for index, head in enumerate(sentence.heads) if head == NO_HEAD or is_word(sentence, index)}
    tree = WordTree({index: _word_above(sentence, index, nodes) for index in sorted(nodes)})
    _rehang_conjuncts(sentence, tree)
    _rehang_names(sentence, tree, lists)
    return tree


def _word_above(sentence: Sentence, index: int, nodes: set[int]) -> int:
    head = sentence.heads[index]
    while head != NO_HEAD and head not in nodes:
        head = sentence.heads[head]
    return head


def _rehang(tree: WordTree, node: int, parent: int) -> None:
    if node in tree.parents and parent in tree.parents and node not in tree.path(parent):
        tree.parents[node] = parent


def _rehang_conjuncts(sentence: Sentence, tree: WordTree) -> None:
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


def _rehang_names(sentence: Sentence, tree: WordTree, lists: WordLists) -> None:
    """The parser hangs all of "former Leeds striker" on the surname; here it hangs on "striker", and goes with it."""
    runs = name_runs(sentence, lists)
    for run in runs:
        tops = [index for index in run if sentence.heads[index] not in run]
        for top in tops[:-1]:
            if tree.parents[top] != NO_HEAD:
                _rehang(tree, top, tops[-1])
    for run in runs:
        name = run[-1]
        before = [node for node in sentence.children[name] if node < run.start and tree.parents.get(node) == name]
        roles = [node for node in before if sentence.tags[node].startswith("NN") and sentence.deps[node] != "poss"]
        for node in before if roles else ():
            if node < roles[-1]:
                _rehang(tree, node, roles[-1])
