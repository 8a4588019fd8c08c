"""The grammar rules that a headline goes without."""

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.grammar import BE
from rl_compress.english.rules.needs import Need
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import SUBJECTS, dependents


def is_dropped_in_headlines(sentence: Sentence, need: Need, lists: WordLists) -> bool:
    """Articles, possessors, "that", and the auxiliaries of "[has] signed" and "[is] recalling"."""
    word, head = sentence.words[need.needed], need.word
    next_word = sentence.words[need.needed + 1] if need.needed + 1 < len(sentence) else ""
    if need.rule is Rule.DETERMINER and sentence.deps[head] != "npadvmod":  # "$12 a month" keeps its article
        return word in ("a", "an", "the") and next_word not in ("few", "little", "lot")
    if need.rule is Rule.POSSESSOR:
        is_of_subject = sentence.deps[head] in SUBJECTS and sentence.tags[need.needed] != "PRP$"
        return not is_of_subject and next_word != "own"
    if need.rule is Rule.AUXILIARY:
        auxiliaries = {sentence.words[child] for child in dependents(sentence, head, {"aux", "auxpass", "neg"})}
        is_regular_perfect = sentence.words[head].endswith("ed") and auxiliaries <= {"has", "have"}
        # Few passives can do without: "police [were] attacked" would read as an active.
        is_clear = sentence.tags[head] == "VBG" or sentence.words[head] in lists["headline_passives"]
        is_plain_be = auxiliaries <= BE | {"has", "have"} and is_clear
        has_noun = any(sentence.tags[subject][:2] == "NN" for subject in dependents(sentence, head, SUBJECTS))
        return (is_regular_perfect or is_plain_be) and has_noun and sentence.deps[head] not in ("advcl", "relcl")
    return need.rule is Rule.CLAUSE_MARKER and word == "that" and sentence.deps[head] == "ccomp"
