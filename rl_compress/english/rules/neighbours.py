"""Guards that go by word order and not by the tree. They hold where the parser is wrong, which is often enough."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import CALENDAR, Need, tied
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_finite, is_verb, is_word

_TIMES_OF_DAY = frozenset({"morning", "afternoon", "evening", "night"})
_TIME_OPENERS = CALENDAR | {"last", "next", "this", "earlier", "later", "early", "late", "tonight"}
_CURRENCIES = frozenset("rs. rs usd eur gbp inr aud cad chf cny jpy sek nok dkk rm php dh".split())
_OWN_SUBJECT_DEPS = frozenset({"ROOT", "ccomp", "parataxis"})


def neighbour_needs(sentence: Sentence) -> Iterator[Need]:
    words, tags, deps, heads = sentence.words, sentence.tags, sentence.deps, sentence.heads
    for index in range(len(sentence)):
        after = index + 1
        if after < len(sentence) and is_word(sentence, index) and is_word(sentence, after):
            yield from _next_word(sentence, index, after)
        if deps[index] in _OWN_SUBJECT_DEPS and tags[index][:2] == "VB" and is_finite(sentence, index):
            yield from _missed_subject(sentence, index)
        if deps[index] == "conj" and not dependents(sentence, heads[index], {"cc"}):
            yield from _missed_conjunction(sentence, index)
        if deps[index] == "appos" and tags[index] == tags[heads[index]] == "NNP":
            for last in dependents(sentence, index, {"conj"}):  # "A, B and C", read as A with the aside "B and C"
                yield Need(index, last, Rule.LIST)
                if deps[heads[index]] in SUBJECTS:
                    yield Need(heads[index], last, Rule.JOINT_SUBJECT, soft=True)
        if deps[index] == "mark" and heads[heads[index]] < index and words[index] != "to":
            # A clause far from its supposed head more likely belongs to the verb just before it.
            between = [i for i in range(heads[heads[index]] + 1, index) if tags[i][:2] == "VB" and deps[i] != "amod"]
            if between and deps[heads[index]] in ("advcl", "acl") and words[index] in ("if", "unless", "that"):
                yield Need(index, between[-1], Rule.NEAREST_VERB)


def _next_word(sentence: Sentence, index: int, after: int) -> Iterator[Need]:
    words, tags, deps, heads = sentence.words, sentence.tags, sentence.deps, sentence.heads
    has_nothing_after = all(child < index for child in sentence.children[index])
    is_time = words[after] in _TIME_OPENERS or words[after] in _TIMES_OF_DAY
    if (words[index] in CALENDAR and words[after] in _TIMES_OF_DAY) or (
        words[index] in _CURRENCIES and tags[after] == "CD"
    ):
        yield from tied(index, after, Rule.ONE_PHRASE)
    elif words[index] in ("last", "next", "this") and heads[index] == after:
        yield Need(after, index, Rule.ONE_PHRASE)
    elif words[after] == "been" and words[index] in ("has", "have", "had"):
        yield Need(index, after, Rule.ONE_PHRASE)
    elif heads[index] > index or is_time:
        return
    elif tags[index] in ("IN", "TO") and deps[index] != "prt" and has_nothing_after:
        yield Need(index, after, Rule.PREPOSITION_OBJECT)
        if after + 1 < len(sentence) and tags[after + 1][:2] == "NN" and tags[after] in ("VBN", "VBD", "VBG", "JJ"):
            yield Need(after, after + 1, Rule.PREPOSITION_OBJECT)
    elif tags[index][:2] == "NN" and tags[after][:2] == "NN" and not _opens_a_clause(sentence, after):
        yield Need(index, after, Rule.NOUN_COMPOUND, soft=True)
    elif is_verb(sentence, index) and not dependents(sentence, index, {"dobj", "attr", "acomp", "ccomp", "xcomp"}):
        if tags[after] in ("JJ", "CD", "$") and deps[after] != "amod":
            yield Need(index, after, Rule.VERB_COMPLEMENT)
        elif deps[index] == "acl" and has_nothing_after:
            yield Need(index, after, Rule.PARTICIPLE_COMPLEMENT, soft=True)


def _opens_a_clause(sentence: Sentence, index: int) -> bool:
    while sentence.deps[index] in ("compound", "nmod", "poss"):
        index = sentence.heads[index]
    return sentence.deps[index] in SUBJECTS


def _missed_subject(sentence: Sentence, verb: int) -> Iterator[Need]:
    """The parser gave the verb no subject, or only "today": the nouns before it must hold the real one."""
    if any(sentence.words[subject] not in CALENDAR for subject in dependents(sentence, verb, SUBJECTS)):
        return
    nouns = [i for i in range(verb) if sentence.tags[i].startswith(("NN", "PRP")) and sentence.words[i] not in CALENDAR]
    own = [noun for noun in nouns if sentence.heads[noun] == verb]
    for noun in own[:1] or sorted(nouns, key=sentence.depths.__getitem__)[:1]:
        yield Need(verb, noun, Rule.SUBJECT)


def _missed_conjunction(sentence: Sentence, conjunct: int) -> Iterator[Need]:
    """A conjunct keeps the "and" before it or, in a list, the one after it, wherever the parser hung that."""
    if dependents(sentence, conjunct, {"conj"}):
        return
    span = sentence.subtree(conjunct)
    before = [i for i in range(sentence.heads[conjunct], conjunct) if sentence.tags[i] == "CC"]
    after = [i for i in range(conjunct, min(max(span) + 3, len(sentence))) if sentence.tags[i] == "CC"]
    if before:
        yield Need(conjunct, before[-1], Rule.CONJUNCTION)
    elif after and not is_verb(sentence, conjunct):
        yield Need(conjunct, after[0], Rule.LIST)
