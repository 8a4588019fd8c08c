"""A claim keeps the conditions under which it holds."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, governing_predicate, is_set_off, right_dependents, whole_phrase
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import dependents, is_clause, is_verb, is_word

_INVERTED_CONDITIONS = frozenset({"had", "should", "were"})


def condition_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for phrase in [*lists["conditions"].find(sentence.words), *_unmarked_conditions(sentence)]:
        yield from _condition(sentence, phrase)
        yield from _clause_after(sentence, phrase)
    yield from _opening_inversion(sentence)


def _clause_after(sentence: Sentence, marker: range) -> Iterator[Need]:
    """By word order, as a parse often hangs the clause of "on condition that" elsewhere."""
    if sentence.words[marker[-1]] in ("condition", "event", "that"):
        for verb in [index for index in range(marker.stop, len(sentence)) if is_verb(sentence, index)][:1]:
            yield Need(marker.start, verb, Rule.CONDITION)


def _opening_inversion(sentence: Sentence) -> Iterator[Need]:
    """ "Were prices to fall, ...", which a parse may take for a question."""
    words = sentence.words
    if "," in words and words[0] in _INVERTED_CONDITIONS and "?" not in words:
        comma = words.index(",")
        core = [0, *(index for index in range(1, comma) if is_verb(sentence, index) or words[index] == "to")]
        for verb in (index for index in range(comma, len(words)) if is_verb(sentence, index)):
            yield from (Need(verb, index, Rule.CONDITION) for index in (*core, comma - 1))


def _unmarked_conditions(sentence: Sentence) -> Iterator[range]:
    """As in "had he known", "should it rain", "provided he pays", and "when" or "once" in a general rule."""
    for index, dep in enumerate(sentence.deps):
        if dep not in ("advcl", "ccomp", "prep") or not is_verb(sentence, index):
            continue
        first = next(i for i in sorted(sentence.subtree(index)) if is_word(sentence, i) or i == index)
        opener, main = sentence.words[first], sentence.heads[index]
        modals = {sentence.words[child] for child in sentence.children[main] if sentence.tags[child] == "MD"}
        is_general = modals != {"will"} and (bool(modals) or sentence.tags[main] == "VBP")
        is_general = is_general and sentence.words[first + 1 : first + 3] != ["it", "comes"]
        is_proviso = opener in ("provided", "providing") and bool(dependents(sentence, first, {"ccomp"}))
        if opener in _INVERTED_CONDITIONS or is_proviso or (is_general and opener in ("when", "once", "whenever")):
            yield range(first, first + 1)


def _condition(sentence: Sentence, phrase: range) -> Iterator[Need]:
    yield from whole_phrase(phrase, Rule.CONDITION)
    marker = phrase[-1]
    clause = sentence.heads[marker] if sentence.deps[marker] in ("mark", "aux", "advmod") else marker
    if clause == NO_HEAD or sentence.deps[marker] == "amod":  # "pending issues"
        return
    yield Need(clause, marker, Rule.CONDITION)
    for child in right_dependents(sentence, marker, "prep", "acl", "ccomp", "xcomp", "advcl", "relcl")[:1]:
        yield Need(marker, child, Rule.CONDITION)
    # Where the condition hangs is often uncertain, so every verb up to the finite clause keeps it.
    above = clause
    while sentence.heads[above] != NO_HEAD:
        above = governing_predicate(sentence, above)
        yield Need(above, marker, Rule.CONDITION)
        if sentence.deps[above] in ("relcl", "acl") or (is_clause(sentence, above) and sentence.deps[above] != "conj"):
            break
    for conjunct in dependents(sentence, clause, {"conj"}):
        yield Need(clause, conjunct, Rule.CONDITION)
    for child in sentence.children[clause]:  # a wider condition promises more
        if sentence.deps[child] in ("prep", "advmod", "npadvmod", "agent") and not is_set_off(sentence, child):
            yield Need(clause, child, Rule.CONDITION, soft=child != clause + 1)
