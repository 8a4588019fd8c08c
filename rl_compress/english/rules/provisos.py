"""Phrases that narrow a rule, an instruction or an offer. A part of one would mislead, so they stay entire."""

import re
from collections.abc import Iterable, Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, governing_predicate, is_set_off
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_verb, is_word

_BREAKS = frozenset({",", ";", ":", "(", ")", "-", "--", "—", "–"})
_TIME_MARKERS = frozenset("when whenever while before after once until during".split())
_OBLIGATIONS = frozenset({"must", "shall", "should"})
_REQUEST = re.compile(r"\b(?:(?:could|can|would|will) you|(?:need|want|like) you to)(?: please| kindly| also| just)?$")
_LIMITS = frozenset("for within to until with up only".split())
_LIMITS_OF_A_RULE = frozenset("after before between during from in on at under".split())  # of an event, mere detail
_BOUNDS = frozenset("only exactly under within least most than maximum minimum".split())


def proviso_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for marker in lists["exceptions"].find(sentence.words):
        yield from _whole_with_its_claim(sentence, marker, Rule.EXCEPTION)
    for marker in lists["viewpoints"].find(sentence.words):
        yield from _whole_with_its_claim(sentence, marker, Rule.ATTRIBUTION)
    with_aux = {head for head, dep in zip(sentence.heads, sentence.deps, strict=True) if dep == "aux"}
    for index, word in enumerate(sentence.words):
        if is_instruction(sentence, index) or (index in with_aux and _is_obligation(sentence, index)):
            yield from _constraints(sentence, index)
        if word in lists["permissions"] and sentence.deps[index] not in ("amod", "compound"):
            yield from _limits(sentence, index)
        if word in ("rather", "sooner") and index and sentence.words[index - 1] in ("would", "'d"):
            yield Need(index - 1, index, Rule.ALTERNATIVE)
        elif word == "or" and "?" in sentence.words[index:] and is_word(sentence, index - 1):
            yield from _choice(sentence, index)


def is_instruction(sentence: Sentence, verb: int) -> bool:
    """An imperative: a bare verb with no subject, at the top of its sentence or joined to one there."""
    while sentence.deps[verb] == "conj" and sentence.tags[verb] == "VB" and not dependents(sentence, verb, SUBJECTS):
        verb = sentence.heads[verb]
    return sentence.heads[verb] == NO_HEAD and sentence.tags[verb] == "VB" and not dependents(sentence, verb, SUBJECTS)


def gives_an_order(sentence: Sentence) -> bool:
    return any(is_instruction(sentence, root) or _is_obligation(sentence, root) for root in sentence.roots)


def _is_obligation(sentence: Sentence, verb: int) -> bool:
    """Also a request, as in "could you write" and "I need you to write"."""
    auxiliaries = {sentence.words[aux] for aux in dependents(sentence, verb, {"aux"})}
    is_request = bool(auxiliaries) and _REQUEST.search(" ".join(sentence.words[max(0, verb - 4) : verb])) is not None
    return is_request or not _OBLIGATIONS.isdisjoint(auxiliaries)


def _up_to_a_break(sentence: Sentence, start: int) -> range:
    """From `start` to the next comma or the like, and on through the commas of a list."""
    end = start + 1
    while end < len(sentence):
        if sentence.words[end] in _BREAKS:
            goes_on = (i for i in range(end + 1, min(end + 5, len(sentence))) if sentence.deps[i] == "conj")
            if sentence.words[end] != "," or not any(start < sentence.heads[i] < end for i in goes_on):
                break
        end += 1
    return range(start, end)


def _keeps(sentence: Sentence, claim: int, phrase: Iterable[int], rule: Rule) -> Iterator[Need]:
    """All but the phrase's articles."""
    return (
        Need(claim, index, rule)
        for index in phrase
        if sentence.words[index] not in ("a", "an", "the") and index != claim
    )


def _whole_with_its_claim(sentence: Sentence, marker: range, rule: Rule) -> Iterator[Need]:
    phrase = _up_to_a_break(sentence, marker.start)
    claim = governing_predicate(sentence, marker.start)
    while claim in phrase and sentence.heads[claim] != NO_HEAD:
        claim = governing_predicate(sentence, claim)
    if claim not in phrase:
        yield from _keeps(sentence, claim, phrase, rule)


def _constraints(sentence: Sentence, verb: int) -> Iterator[Need]:
    """When and how it is to be done, and within what bounds."""
    below = sorted(sentence.subtree(verb))
    for index in below:
        word = sentence.words[index]
        if word in _TIME_MARKERS and sentence.deps[index] in ("mark", "advmod", "prep"):
            clause = index if sentence.deps[index] == "prep" else sentence.heads[index]
            if clause != verb and governing_predicate(sentence, clause) == verb:
                yield from _keeps(sentence, verb, _up_to_a_break(sentence, index), Rule.CONSTRAINT)
        elif sentence.words[index : index + 3] == ["as", "soon", "as"] or _says_how(sentence, index, verb):
            yield from _keeps(sentence, verb, _up_to_a_break(sentence, index), Rule.CONSTRAINT)
        elif word in _BOUNDS and index > verb:
            bounded = sentence.heads[index] if word == "only" else _number_after(sentence, index)
            if bounded is not None and bounded != verb and not is_verb(sentence, bounded):
                while sentence.deps[bounded] in ("nummod", "quantmod", "compound", "amod", "det"):
                    bounded = sentence.heads[bounded]
                phrase = [*range(index, bounded + 1), *sentence.path_to_root(bounded)[:2]]
                yield from _keeps(sentence, verb, phrase, Rule.CONSTRAINT)


def _says_how(sentence: Sentence, index: int, verb: int) -> bool:
    """Whether the word opens the likes of ", leaving the names out" or "that has no nuts"."""
    if index <= verb or not is_instruction(sentence, verb):
        return False
    if sentence.words[index - 1] == ",":
        return sentence.tags[index] == "VBG" or sentence.words[index] == "with"
    head = sentence.heads[index]
    return sentence.words[index] == "that" and sentence.deps[index] in SUBJECTS and sentence.deps[head] == "relcl"


def _number_after(sentence: Sentence, index: int) -> int | None:
    return next((i for i in range(index + 1, min(index + 3, len(sentence))) if sentence.tags[i] == "CD"), None)


def _limits(sentence: Sentence, predicate: int) -> Iterator[Need]:
    """ "Safe for children over twelve" is not "safe for children"."""
    after = predicate + 1
    is_timeless = not {"is", "are"}.isdisjoint(sentence.words[max(0, predicate - 2) : predicate])
    if after < len(sentence) and sentence.words[after] in (_LIMITS | _LIMITS_OF_A_RULE if is_timeless else _LIMITS):
        is_phrase = sentence.tags[after] != "TO" and not is_set_off(sentence, after)
        if is_phrase:
            yield from _keeps(sentence, predicate, _up_to_a_break(sentence, after)[:10], Rule.LIMIT)


def _choice(sentence: Sentence, conjunction: int) -> Iterator[Need]:
    """A question that offers a choice is about that choice."""
    first = sentence.heads[conjunction]
    others = [child for child in dependents(sentence, first, {"conj"}) if child > conjunction]
    if others and sentence.words[others[0]] not in ("something", "anything", "not", "whatever", "so"):
        claim = governing_predicate(sentence, first)
        yield from (Need(claim, index, Rule.ALTERNATIVE) for index in (first, others[0]) if index != claim)
