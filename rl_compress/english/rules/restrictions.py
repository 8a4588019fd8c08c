"""Detail that narrows a claim about all, the most or the first of something."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, is_set_off, right_dependents
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_verb, is_word

_UNIVERSALS = frozenset(
    "all every any each no those anyone anybody everyone everybody anything everything only".split()
)
_QUANTIFIERS = frozenset("some many most several few certain other more".split())
_RANKS = frozenset("first second third fourth fifth sixth seventh eighth ninth tenth last only".split())


def restriction_needs(sentence: Sentence, index: int) -> Iterator[Need]:
    head, dep, word, tag = sentence.heads[index], sentence.deps[index], sentence.words[index], sentence.tags[index]
    if dep == "cc" and word in ("or", "nor"):
        for other in [child for child in right_dependents(sentence, head, "conj") if child > index][:1]:
            first = head
            while sentence.deps[first] == "conj" and not dependents(sentence, sentence.heads[first], {"cc"}):
                first = sentence.heads[first]
            yield Need(first, other, Rule.ALTERNATIVE)
    elif word == "than" and dep in ("prep", "mark"):
        yield Need(head if dep == "prep" else sentence.heads[head], index, Rule.COMPARISON)
    elif dep in ("amod", "advmod") and index < head and (tag in ("JJS", "RBS") or word in _RANKS | _QUANTIFIERS):
        yield from _ranking(sentence, index)
    elif dep in ("relcl", "acl", "prep", "amod", "compound") and _is_generic_subject(sentence, head):
        if index < head:
            yield Need(head, index, Rule.RESTRICTION, soft=True)
        elif not is_set_off(sentence, index):
            yield Need(head, index, Rule.RESTRICTION, soft=dep == "prep" and not _is_universal(sentence, head))


def _ranking(sentence: Sentence, index: int) -> Iterator[Need]:
    """ "The second largest city in Texas" is neither the largest city, nor the second largest anywhere."""
    head = sentence.heads[index]
    if is_verb(sentence, head) and sentence.deps[head] != "amod":
        return
    yield Need(head, index, Rule.RANKING)
    if sentence.words[index] in _QUANTIFIERS or sentence.deps[head] == "npadvmod":
        return
    noun = sentence.heads[head] if sentence.deps[head] == "amod" else head
    for between in range(index + 1, noun):
        if is_word(sentence, between):
            yield Need(index, between, Rule.RANKING)
    for limit in right_dependents(sentence, noun, "prep", "relcl", "acl")[:1]:
        if not is_set_off(sentence, limit):
            # As in "a second store".
            is_one_more = any(sentence.words[child] in ("a", "an") for child in sentence.children[noun])
            yield Need(index, limit, Rule.RANKING, soft=is_one_more)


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
