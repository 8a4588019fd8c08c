"""The promises that can be kept with no parse."""

from collections.abc import Iterator, Sequence

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, tied, whole_phrase
from rl_compress.english.rules.negation import only_looks_negative
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import Sentence, is_punctuation

_PAUSES = frozenset({",", "(", ")", "--", "—"})
_CLAUSE_ENDS = frozenset({";", "but"})
_OPENING_A_CLAUSE = frozenset("i we you he she it they so because although while".split())
_RELATIVES = frozenset("who which whose where".split())
_UNMARKED = frozenset(f"{verb}nt" for verb in "do does did is are was were ca wo has have could would should".split())
_LONGEST_ASIDE = 5  # tokens
_CLITICS = frozenset({"'s", "'re", "'ve", "'ll", "'d", "'m"})


def word_order_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    yield from _negations(sentence, lists)
    yield from _qualifiers(sentence.words, lists)
    for index, word in enumerate(sentence.words):
        if word in _CLITICS and index:
            yield Need(index, index - 1, Rule.WRITTEN_WORD)
        elif sentence.glued[index] and not is_punctuation(word) and not is_punctuation(sentence.words[index - 1]):
            yield from tied(index - 1, index, Rule.WRITTEN_WORD)


def _qualifiers(words: Sequence[str], lists: WordLists) -> Iterator[Need]:
    for name, rule in ("hedges", Rule.HEDGE), ("truth_modifiers", Rule.TRUTH_MODIFIER):
        for phrase in lists[name].find(words):
            if words[phrase.start] != "then":  # far more often "next" than "at that time"
                yield from (*whole_phrase(phrase, rule), Need(phrase.stop, phrase.start, rule))
    for phrase in lists["conditions"].find(words):
        yield from whole_phrase(phrase, Rule.CONDITION)
        yield from (Need(index, phrase.start, Rule.CONDITION) for index in range(len(words)) if index not in phrase)
    for phrase in lists["doubting_frames"].find(words):
        yield from (Need(index, phrase.start, Rule.DOUBTED_CLAIM) for index in _rest_of_clause(words, phrase))


def _negations(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    words, phrases = sentence.words, lists["negations"].find(sentence.words)
    phrases += [range(index, index + 1) for index, word in enumerate(words) if word in _UNMARKED]
    for phrase in phrases:
        if not only_looks_negative(sentence, phrase.start) and not _is_an_answer(words, phrase.start):
            yield from whole_phrase(phrase, Rule.NEGATION)
            yield from _negation(words, phrase)
            if phrase.stop < len(words) and words[phrase.stop] in lists["negation_limits"]:
                yield Need(phrase.start, phrase.stop, Rule.SCOPE_OF_NEGATION)


def _is_an_answer(words: Sequence[str], index: int) -> bool:
    """ "No, it was red" denies nothing that follows."""
    stands_alone = not index or is_punctuation(words[index - 1]) or words[index - 1] in ("oh", "well", "no", "but")
    return stands_alone and words[index : index + 2] == ["no", ","]


def _negation(words: Sequence[str], phrase: range) -> Iterator[Need]:
    """It is needed by the word before it and by the rest of its clause; where it ends the sentence, by all."""
    first, after = phrase.start, [index for index in _rest_of_clause(words, phrase) if not is_punctuation(words[index])]
    follows_a_word = first > 0 and not is_punctuation(words[first - 1]) and words[first - 1] not in ("and", "but")
    before = [first - 1] if follows_a_word else [] if after else list(range(first))
    yield from (Need(index, first, Rule.NEGATION) for index in (*before, *after))
    # Kept for a far word's sake, it must not come to stand beside another, and deny that.
    yield from (Need(first, index, Rule.NEGATION) for index in before[-1:])


def _rest_of_clause(words: Sequence[str], phrase: range) -> Iterator[int]:
    """It reaches over asides and through lists, unless it lies in an aside itself."""
    pause = next((index for index in reversed(range(phrase.start)) if words[index] in _PAUSES), None)
    is_aside = pause is not None and (words[pause] == "(" or words[pause + 1] in _RELATIVES)
    for index in range(phrase.stop, len(words)):
        if index > phrase.stop and (words[index] in _CLAUSE_ENDS or (is_aside and words[index] in _PAUSES)):
            return
        following = words[index + 1 : index + 2 + _LONGEST_ASIDE]
        opener = following[1:2] if following[:1] == ["and"] else following[:1]
        if words[index] == "," and not _OPENING_A_CLAUSE.isdisjoint(opener) and "," not in following:
            return
        yield index
