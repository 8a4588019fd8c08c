"""A negation stays with what it denies, and so does the detail that limits it."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import PREMODIFIERS, Need, governing_predicate, is_set_off, whole_phrase
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import SUBJECTS, is_verb


def negation_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for phrase in lists["negations"].find(sentence.words):
        if not only_looks_negative(sentence, phrase[0]):
            yield from _negation(sentence, phrase)
            yield from _negation_scope(sentence, phrase[0], lists)


def only_looks_negative(sentence: Sentence, index: int) -> bool:
    """ "A few days", "No. 10", "far from Rome"."""
    word, after = sentence.words[index], slice(index + 1, index + 4)
    if word == "few":
        return sentence.words[index - 1] in ("a", "next", "last", "past", "first")
    if word == "no":
        return sentence.words[after][:1] == ["."]
    return word == "far" and any(tag[:3] == "NNP" for tag in sentence.tags[after])


def _negation(sentence: Sentence, phrase: range) -> Iterator[Need]:
    rule = Rule.NEGATION
    yield from whole_phrase(phrase, rule)
    index = phrase[0]
    top = index
    predicate = governing_predicate(sentence, index)
    # An aside goes as a whole, and takes its negation with it: "Smith, no friend of the mayor, voted".
    while top != predicate and sentence.deps[top] != "appos" and not (sentence.deps[top] == "conj" and top != index):
        top = sentence.heads[top]
    if sentence.words[index] == "yet" and index:  # "has yet to", whichever verb the parser hung it on
        yield Need(index - 1, index, rule)
    if top != index:
        yield Need(top, index, rule)
    # The parser may hang "not" on the wrong neighbour, so the word before it keeps it too.
    if index and is_verb(sentence, index - 1) and sentence.words[index] in ("not", "n't", "never"):
        yield Need(index - 1, index, rule)


def _negation_scope(sentence: Sentence, index: int, lists: WordLists) -> Iterator[Need]:
    """Under a negation, less detail claims more: "no serious injuries" is not "no injuries"."""
    word, head = sentence.words[index], sentence.heads[index]
    if head == NO_HEAD or word in ("few", "zero"):
        return
    scope = [index] if word == "without" or sentence.deps[index] in SUBJECTS | {"dobj", "attr"} else [head]
    if sentence.deps[scope[0]] in SUBJECTS:
        scope.append(sentence.heads[scope[0]])
    for top in scope:
        has_limit = False
        for child in sentence.children[top]:
            dep, opener = sentence.deps[child], sentence.words[min(sentence.subtree(child))]
            if dep in ("dobj", "attr", "acomp", "xcomp", "pobj", "pcomp"):
                scope.append(child)
            elif dep in PREMODIFIERS or sentence.words[child] in lists["negation_limits"]:
                if not sentence.tags[top].startswith("NNP"):
                    yield Need(top, child, Rule.SCOPE_OF_NEGATION)
            elif child > top and dep in ("prep", "agent", "relcl", "acl", "advmod", "npadvmod", "advcl"):
                is_reason = opener == "because" or sentence.words[child] == "because"
                if not is_set_off(sentence, child) and (dep != "advcl" or is_reason or opener == "to"):
                    yield Need(top, child, Rule.SCOPE_OF_NEGATION, soft=has_limit or is_reason)
                    has_limit = True
