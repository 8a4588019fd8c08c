"""Words without which what remains says something that the source does not."""

from collections.abc import Iterator

from rl_compress.text.guards.needs import Need, governing_predicate, is_set_off, right_dependents
from rl_compress.text.guards.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_clause, is_verb, is_word

_UNIVERSALS = frozenset(
    "all every any each no those anyone anybody everyone everybody anything everything only".split()
)
_QUANTIFIERS = frozenset("some many most several few certain other more".split())
_RANKS = frozenset("first second third fourth fifth sixth seventh eighth ninth tenth last only".split())
_INVERTED_CONDITIONS = frozenset({"had", "should", "were"})
_PREMODIFIERS = frozenset({"amod", "compound", "nmod"})


def meaning_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for phrase in lists["negations"].find(sentence.words):
        if _only_looks_negative(sentence, phrase[0]):
            continue
        yield from _negation(sentence, phrase)
        yield from _negation_scope(sentence, phrase[0], lists)
    for phrase in lists["hedges"].find(sentence.words):
        yield from _hedge(sentence, phrase)
    for phrase in [*lists["conditions"].find(sentence.words), *_unmarked_conditions(sentence)]:
        yield from _condition(sentence, phrase)
    for phrase in lists["truth_modifiers"].find(sentence.words):
        yield from _truth_modifier(sentence, phrase)
    for phrase in lists["retractions"].find(sentence.words):
        yield from _retraction(sentence, phrase[0])
    for index, head in enumerate(sentence.heads):
        if head != NO_HEAD:
            yield from _attribution(sentence, index, lists)
            yield from _restriction(sentence, index)


def _whole_phrase(phrase: range, reason: str) -> Iterator[Need]:
    for index in phrase[1:]:
        yield from (Need(phrase[0], index, reason), Need(index, phrase[0], reason))


def _hedge(sentence: Sentence, phrase: range) -> Iterator[Need]:
    """What it modifies keeps it, and so does a verb right beside it, in case the parser chose another head."""
    yield from _whole_phrase(phrase, "hedge")
    index = phrase[0]
    neighbours = [near for near in (index - 1, phrase.stop) if 0 <= near < len(sentence) and is_verb(sentence, near)]
    for word in {sentence.heads[index], *neighbours} - {NO_HEAD}:
        yield Need(word, index, "hedge")


def _only_looks_negative(sentence: Sentence, index: int) -> bool:
    """ "A few days", "No. 10", "far from Rome"."""
    word, after = sentence.words[index], slice(index + 1, index + 4)
    if word == "few":
        return sentence.words[index - 1] in ("a", "next", "last", "past", "first")
    if word == "no":
        return sentence.words[after][:1] == ["."]
    return word == "far" and any(tag[:3] == "NNP" for tag in sentence.tags[after])


def _negation(sentence: Sentence, phrase: range) -> Iterator[Need]:
    reason = "negation"
    yield from _whole_phrase(phrase, reason)
    index = phrase[0]
    top = index
    predicate = governing_predicate(sentence, index)
    # An aside goes as a whole, and takes its negation with it: "Smith, no friend of the mayor, voted".
    while top != predicate and sentence.deps[top] != "appos" and not (sentence.deps[top] == "conj" and top != index):
        top = sentence.heads[top]
    if sentence.words[index] == "yet" and index:  # "has yet to", whichever verb the parser hung it on
        yield Need(index - 1, index, reason)
    if top != index:
        yield Need(top, index, reason)
    # The parser may hang "not" on the wrong neighbour, so the word before it keeps it too.
    if index and is_verb(sentence, index - 1) and sentence.words[index] in ("not", "n't", "never"):
        yield Need(index - 1, index, reason)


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
            elif dep in _PREMODIFIERS or sentence.words[child] in lists["negation_limits"]:
                if not sentence.tags[top].startswith("NNP"):
                    yield Need(top, child, "scope of negation")
            elif child > top and dep in ("prep", "agent", "relcl", "acl", "advmod", "npadvmod", "advcl"):
                is_reason = opener == "because" or sentence.words[child] == "because"
                if not is_set_off(sentence, child) and (dep != "advcl" or is_reason or opener == "to"):
                    yield Need(top, child, "scope of negation", soft=has_limit or is_reason)
                    has_limit = True


def _unmarked_conditions(sentence: Sentence) -> Iterator[range]:
    """ "Had he known", "should it rain", "provided he pays", and "when" or "once" in a general rule."""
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
    yield from _whole_phrase(phrase, "condition")
    marker = phrase[-1]
    clause = sentence.heads[marker] if sentence.deps[marker] in ("mark", "aux", "advmod") else marker
    if clause == NO_HEAD or sentence.deps[marker] == "amod":  # "pending issues"
        return
    yield Need(clause, marker, "condition")
    for child in right_dependents(sentence, marker, "prep", "acl", "ccomp", "advcl", "relcl")[:1]:
        yield Need(marker, child, "condition")
    # Where the condition hangs is often uncertain, so every verb up to the finite clause keeps it.
    above = clause
    while sentence.heads[above] != NO_HEAD:
        above = governing_predicate(sentence, above)
        yield Need(above, marker, "condition")
        if sentence.deps[above] in ("relcl", "acl") or (is_clause(sentence, above) and sentence.deps[above] != "conj"):
            break
    for conjunct in dependents(sentence, clause, {"conj"}):
        yield Need(clause, conjunct, "condition")
    for child in sentence.children[clause]:  # a wider condition promises more
        if sentence.deps[child] in ("prep", "advmod", "npadvmod", "agent") and not is_set_off(sentence, child):
            yield Need(clause, child, "condition", soft=child != clause + 1)


def _truth_modifier(sentence: Sentence, phrase: range) -> Iterator[Need]:
    yield from _whole_phrase(phrase, "truth modifier")
    index = next((i for i in phrase if sentence.heads[i] not in phrase), phrase[0])
    head, dep = sentence.heads[index], sentence.deps[index]
    if dep not in _PREMODIFIERS | {"advmod", "quantmod", "nummod", "npadvmod", "preconj", "dep"}:
        return
    if sentence.words[index] in ("then", "too") and dep == "advmod" and is_verb(sentence, head):
        return
    after = phrase.stop
    if index < head and after < head and dep in _PREMODIFIERS:
        # It may belong to a noun on the way: "former police chief Jones", "fake gun charges".
        nouns = [i for i in range(after, head) if sentence.tags[i].startswith("NN")]
        for noun in nouns[:1]:
            yield Need(index, noun, "truth modifier")
        if sentence.tags[head].startswith("NNP") and (roles := [i for i in nouns if sentence.tags[i] in ("NN", "NNS")]):
            yield Need(roles[-1], index, "truth modifier")
            return
    yield Need(head, index, "truth modifier")


def _retraction(sentence: Sentence, index: int) -> Iterator[Need]:
    """ "He took the money, a claim that he denies": the main claim keeps the clause that takes it back."""
    top = index
    while (head := sentence.heads[top]) != NO_HEAD:
        is_comment = sentence.deps[top] in ("conj", "advcl", "parataxis", "appos", "npadvmod", "relcl", "dep")
        if (
            is_comment
            and top > head
            and (sentence.deps[top] == "conj" or is_set_off(sentence, top))
            and sentence.deps[index] != "amod"
        ):
            yield Need(head if is_verb(sentence, head) else governing_predicate(sentence, head), index, "retraction")
        top = head


def _attribution(sentence: Sentence, index: int, lists: WordLists) -> Iterator[Need]:
    head, word = sentence.heads[index], sentence.words[index]
    if word == "according" or (sentence.deps[index] == "parataxis" and is_verb(sentence, index)):
        is_neutral = word == "according" or word in lists["neutral_reporting"]
        speaker = [sentence.words[i] for i in sentence.subtree(index)]
        doubts = [i for i in sentence.subtree(index) if sentence.words[i] in lists["doubtful_sources"]]
        is_tag = not dependents(sentence, index, {"dobj", "attr", "ccomp", "xcomp", "acomp"})
        if doubts or (is_tag and not is_neutral) or any(each in lists["negations"] for each in speaker):
            yield Need(head, doubts[0] if doubts else index, "attribution")


def _restriction(sentence: Sentence, index: int) -> Iterator[Need]:
    """Detail that narrows a claim about all, the most or the first of something."""
    head, dep, word, tag = sentence.heads[index], sentence.deps[index], sentence.words[index], sentence.tags[index]
    if dep == "cc" and word in ("or", "nor"):
        for other in [child for child in right_dependents(sentence, head, "conj") if child > index][:1]:
            first = head
            while sentence.deps[first] == "conj" and not dependents(sentence, sentence.heads[first], {"cc"}):
                first = sentence.heads[first]
            yield Need(first, other, "alternative")
    elif word == "than" and dep in ("prep", "mark"):
        yield Need(head if dep == "prep" else sentence.heads[head], index, "comparison")
    elif dep in ("amod", "advmod") and index < head and (tag in ("JJS", "RBS") or word in _RANKS | _QUANTIFIERS):
        yield from _ranking(sentence, index)
    elif dep in ("relcl", "acl", "prep", "amod", "compound") and _is_generic_subject(sentence, head):
        if index < head:
            yield Need(head, index, "restriction", soft=True)
        elif not is_set_off(sentence, index):
            yield Need(head, index, "restriction", soft=dep == "prep" and not _is_universal(sentence, head))


def _ranking(sentence: Sentence, index: int) -> Iterator[Need]:
    """ "The second largest city in Texas" is neither the largest city, nor the second largest anywhere."""
    head = sentence.heads[index]
    if is_verb(sentence, head) and sentence.deps[head] != "amod":
        return
    yield Need(head, index, "ranking")
    if sentence.words[index] in _QUANTIFIERS or sentence.deps[head] == "npadvmod":
        return
    noun = sentence.heads[head] if sentence.deps[head] == "amod" else head
    for between in range(index + 1, noun):
        if is_word(sentence, between):
            yield Need(index, between, "ranking")
    for limit in right_dependents(sentence, noun, "prep", "relcl", "acl")[:1]:
        if not is_set_off(sentence, limit):
            is_one_more = any(
                sentence.words[child] in ("a", "an") for child in sentence.children[noun]
            )  # "a second store"
            yield Need(index, limit, "ranking", soft=is_one_more)


def _is_universal(sentence: Sentence, noun: int) -> bool:
    return any(sentence.words[index] in _UNIVERSALS for index in (noun, *sentence.children[noun]))


def _is_generic_subject(sentence: Sentence, noun: int) -> bool:
    """A subject that stands for a whole kind: "all drivers", or a bare plural with a present or modal verb."""
    if sentence.deps[noun] not in SUBJECTS:
        return False
    if _is_universal(sentence, noun):
        return True
    verb = sentence.heads[noun]
    auxiliaries = dependents(sentence, verb, {"aux", "auxpass"})
    is_event = sentence.tags[verb] == "VBG" or any(
        sentence.words[aux] in ("have", "had", "were") for aux in auxiliaries
    )
    is_timeless = any(sentence.tags[each] in ("VBP", "MD") for each in (verb, *auxiliaries)) and not is_event
    is_bare = sentence.tags[noun] == "NNS" and not dependents(sentence, noun, {"det", "poss", "nummod"})
    return is_bare and is_timeless and not dependents(sentence, verb, {"ccomp"})
