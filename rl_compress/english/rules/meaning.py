"""Words without which what remains says something that the source does not."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.conditions import condition_needs
from rl_compress.english.rules.needs import PREMODIFIERS, Need, governing_predicate, is_set_off, whole_phrase
from rl_compress.english.rules.negation import negation_needs
from rl_compress.english.rules.restrictions import restriction_needs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import dependents, is_verb

_FILLERS = frozenset({("you", "know"), ("you", "see"), ("i", "mean"), ("'s", "say"), ("'s", "see")})


def meaning_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    yield from negation_needs(sentence, lists)
    for phrase in lists["hedges"].find(sentence.words):
        yield from _hedge(sentence, phrase)
    yield from condition_needs(sentence, lists)
    for phrase in lists["truth_modifiers"].find(sentence.words):
        yield from _truth_modifier(sentence, phrase)
    for phrase in lists["retractions"].find(sentence.words):
        yield from _retraction(sentence, phrase[0])
    for index, head in enumerate(sentence.heads):
        if head != NO_HEAD:
            yield from _attribution(sentence, index, lists)
            yield from restriction_needs(sentence, index)


def _hedge(sentence: Sentence, phrase: range) -> Iterator[Need]:
    """What it modifies keeps it, and so does a verb right beside it, in case the parser chose another head."""
    yield from whole_phrase(phrase, Rule.HEDGE)
    index = phrase[0]
    neighbours = [near for near in (index - 1, phrase.stop) if 0 <= near < len(sentence) and is_verb(sentence, near)]
    for word in {sentence.heads[index], *neighbours} - {NO_HEAD}:
        yield Need(word, index, Rule.HEDGE)


def _truth_modifier(sentence: Sentence, phrase: range) -> Iterator[Need]:
    yield from whole_phrase(phrase, Rule.TRUTH_MODIFIER)
    index = next((i for i in phrase if sentence.heads[i] not in phrase), phrase[0])
    head, dep = sentence.heads[index], sentence.deps[index]
    if dep not in PREMODIFIERS | {"advmod", "quantmod", "nummod", "npadvmod", "preconj", "dep"}:
        return
    if sentence.words[index] in ("then", "too") and dep == "advmod" and is_verb(sentence, head):
        return
    after = phrase.stop
    if index < head and after < head and dep in PREMODIFIERS:
        # It may belong to a noun on the way: "former police chief Jones", "fake gun charges".
        nouns = [i for i in range(after, head) if sentence.tags[i].startswith("NN")]
        for noun in nouns[:1]:
            yield Need(index, noun, Rule.TRUTH_MODIFIER)
        if sentence.tags[head].startswith("NNP") and (roles := [i for i in nouns if sentence.tags[i] in ("NN", "NNS")]):
            yield Need(roles[-1], index, Rule.TRUTH_MODIFIER)
            return
    yield Need(head, index, Rule.TRUTH_MODIFIER)


def _retraction(sentence: Sentence, index: int) -> Iterator[Need]:
    """The main claim keeps the clause that takes it back: "He took the money, a claim that he denies"."""
    top = index
    while (head := sentence.heads[top]) != NO_HEAD:
        is_comment = sentence.deps[top] in ("conj", "advcl", "parataxis", "appos", "npadvmod", "relcl", "dep")
        if (
            is_comment
            and top > head
            and (sentence.deps[top] == "conj" or is_set_off(sentence, top))
            and sentence.deps[index] != "amod"
        ):
            yield Need(head if is_verb(sentence, head) else governing_predicate(sentence, head), index, Rule.RETRACTION)
        top = head


def _attribution(sentence: Sentence, index: int, lists: WordLists) -> Iterator[Need]:
    head, word = sentence.heads[index], sentence.words[index]
    if word == "according" or (sentence.deps[index] == "parataxis" and is_verb(sentence, index)):
        is_filler = (sentence.words[index - 1], word) in _FILLERS
        is_neutral = word == "according" or word in lists["neutral_reporting"] or is_filler
        speaker = [sentence.words[i] for i in sentence.subtree(index)]
        doubts = [i for i in sentence.subtree(index) if sentence.words[i] in lists["doubtful_sources"]]
        is_tag = not dependents(sentence, index, {"dobj", "attr", "ccomp", "xcomp", "acomp"})
        if doubts or (is_tag and not is_neutral) or any(each in lists["negations"] for each in speaker):
            yield Need(head, doubts[0] if doubts else index, Rule.ATTRIBUTION)
