"""Words without which what remains is not English."""

from collections.abc import Iterator
from itertools import pairwise

from rl_compress.english.articles import article_for
from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, governing_predicate, is_set_off, right_dependents
from rl_compress.english.rules.neighbours import neighbour_needs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_clause, is_verb

# The dependents that a head keeps, by their label.
_RULE_OF_LABEL = {
    **dict.fromkeys(SUBJECTS, Rule.SUBJECT),
    **dict.fromkeys(("pobj", "pcomp"), Rule.PREPOSITION_OBJECT),
    **dict.fromkeys(("attr", "acomp", "oprd"), Rule.PREDICATIVE),
    **dict.fromkeys(("aux", "auxpass"), Rule.AUXILIARY),
    **dict.fromkeys(("ccomp", "xcomp"), Rule.CLAUSAL_COMPLEMENT),
    "dobj": Rule.OBJECT,
    "neg": Rule.NEGATED_HEAD,
    "prt": Rule.PARTICLE,
    "det": Rule.DETERMINER,
    "predet": Rule.PREDETERMINER,
    "poss": Rule.POSSESSOR,
    "case": Rule.POSSESSIVE_MARK,
    "mark": Rule.CLAUSE_MARKER,
    "preconj": Rule.PAIRED_CONJUNCTION,
}
_COMPLEMENTS = {"dobj", "attr", "acomp", "oprd", "xcomp", "ccomp"}
BE = frozenset({"be", "is", "are", "was", "were", "been", "being", "am", "'s", "'re", "'m"})
_EMPTY_NOUNS = frozenset({"one", "way", "ways", "thing", "something", "reason"})
_PLURAL_VERBS = frozenset({"are", "were", "have", "do", "'re", "'ve"})


def grammar_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for index, head in enumerate(sentence.heads):
        if head == NO_HEAD:
            continue
        dep = sentence.deps[index]
        if (
            sentence.words[index] == "that"
            and dep == "mark"
            and sentence.heads[head] == index - 1
            and is_verb(sentence, index - 1)
        ):
            continue  # "said [that] it is"
        if dep in _RULE_OF_LABEL and not (dep == "ccomp" and is_spliced(sentence, index)):
            yield Need(head, index, _RULE_OF_LABEL[dep], soft=_is_loose_complement(sentence, index, lists))
        elif dep == "dative":
            yield Need(head, index, Rule.INDIRECT_OBJECT, soft=True)
        elif dep in ("prep", "agent"):
            yield from _prepositional_phrase(sentence, index, lists)
        elif dep == "conj":
            yield from _conjunct(sentence, index)
        elif dep in ("acl", "relcl") and _completes_noun(sentence, index):
            yield Need(head, index, Rule.NOUN_COMPLEMENT, soft=True)
        elif index == head + 1 and sentence.tags[head] in ("IN", "TO") and dep != "punct":
            yield Need(head, index, Rule.PREPOSITION_OBJECT)
        if sentence.tags[index] in ("WDT", "WP", "WP$", "WRB"):
            yield Need(governing_predicate(sentence, index), index, Rule.QUESTION_WORD)
        if sentence.words[index] in ("a", "an") and index < head:
            yield from _article(sentence, index, head)
    for index in range(len(sentence)):
        if is_verb(sentence, index):
            yield from _bare_verb(sentence, index)
    yield from neighbour_needs(sentence)


def is_spliced(sentence: Sentence, clause: int) -> bool:
    """A clause that only stands beside another, which the parser calls its complement: "X; Y"."""
    head = sentence.heads[clause]
    return clause < head and ";" in sentence.words[clause:head] and is_clause(sentence, clause)


def _is_loose_complement(sentence: Sentence, index: int, lists: WordLists) -> bool:
    """Beside an object, a "complement" is as often a purpose, or a second clause that the parser could not place."""
    head = sentence.heads[index]
    if sentence.deps[index] == "ccomp":
        if not is_verb(sentence, head):
            return sentence.tags[head][:2] == "NN" or sentence.words[head] in lists["feelings"]
        is_complete = bool(dependents(sentence, head, {"dobj", "attr", "acomp", "xcomp", "auxpass"}))
        if any(sentence.words[word] in lists["feelings"] for word in (head, *dependents(sentence, head, {"acomp"}))):
            return True
        return (
            is_complete
            and sentence.words[head] not in lists["neutral_reporting"]
            and (index < head or is_set_off(sentence, index))
        )
    objects = dependents(sentence, head, {"dobj"})
    if sentence.deps[index] == "xcomp" and sentence.tags[index] == "VBG":
        return bool(objects) or is_set_off(sentence, index)
    if sentence.deps[index] != "xcomp" or not objects or sentence.words[index - 1] != "to":
        return False
    has_article = any(
        sentence.words[child] in ("a", "an") or sentence.tags[child] == "CD" for child in sentence.children[objects[0]]
    )
    return has_article or sentence.words[head] not in lists["verbs_with_infinitives"]


def _prepositional_phrase(sentence: Sentence, index: int, lists: WordLists) -> Iterator[Need]:
    head, word = sentence.heads[index], sentence.words[index]
    tag, follows_head = sentence.tags[head], index == head + 1
    if not sentence.children[index]:
        yield Need(head, index, Rule.STRANDED_PREPOSITION)
    elif word == "of" and (
        tag in ("CD", "DT", "JJS", "JJR", "RB", "IN") or sentence.words[head] in lists["relational_nouns"]
    ):
        yield Need(head, index, Rule.OF_PHRASE)
    elif word == "of":
        yield Need(head, index, Rule.OF_PHRASE, soft=True)
    elif follows_head and (tag in ("IN", "RB", "RP", "TO") or sentence.deps[head] == "prep"):
        yield Need(head, index, Rule.COMPOUND_PREPOSITION)
    elif follows_head and tag.startswith("JJ"):
        yield Need(
            head, index, Rule.ADJECTIVE_COMPLEMENT, soft=word not in ("of", "to", "for", "from", "with", "about")
        )
    elif follows_head and sentence.words[head] in lists["verbs_with_prepositions"] and is_verb(sentence, head):
        yield Need(head, index, Rule.VERB_COMPLEMENT, soft=word in ("in", "at", "after", "during", "amid"))


def _bare_verb(sentence: Sentence, verb: int) -> Iterator[Need]:
    """A verb with no complement keeps the first thing after it."""
    if sentence.deps[verb] in ("aux", "auxpass", "amod", "prep") or dependents(sentence, verb, _COMPLEMENTS):
        return
    after = right_dependents(sentence, verb, "prep", "agent", "advmod", "advcl", "npadvmod", "dep", "amod")
    if not after or is_set_off(sentence, after[0]):
        return
    if sentence.words[verb] in BE:
        yield Need(verb, next((i for i in after if sentence.deps[i] != "advmod"), after[0]), Rule.PREDICATIVE)
    elif sentence.deps[verb] in ("acl", "advcl", "pcomp") and not dependents(sentence, verb, SUBJECTS):
        yield Need(verb, after[0], Rule.PARTICIPLE_COMPLEMENT)
    elif sentence.deps[after[0]] != "npadvmod" and min(sentence.subtree(after[0])) == verb + 1:
        is_setting = sentence.words[after[0]] in ("in", "on", "at", "after", "during", "when", "following", "while")
        if not is_setting:
            yield Need(verb, after[0], Rule.VERB_COMPLEMENT, soft=True)


def _completes_noun(sentence: Sentence, clause: int) -> bool:
    """As in "the fact that ...", "plans to ..." and "is a man who ..."."""
    noun = sentence.heads[clause]
    if clause < noun or is_set_off(sentence, clause):
        return False
    opener = sentence.words[min(sentence.subtree(clause))]
    is_complement = opener == "to" or (opener == "that" and sentence.deps[clause] == "acl")
    is_empty = sentence.tags[noun] in ("DT", "PRP") or sentence.words[noun] in _EMPTY_NOUNS
    return is_empty or (is_complement and sentence.deps[noun] != "pobj")


def _conjunct(sentence: Sentence, index: int) -> Iterator[Need]:
    head = sentence.heads[index]
    first = head
    while sentence.deps[first] == "conj":
        first = sentence.heads[first]
    conjunctions = [c for c in dependents(sentence, head, {"cc"}) if head < c < index]
    later = dependents(sentence, index, {"conj"})
    if conjunctions:
        yield Need(index, conjunctions[-1], Rule.CONJUNCTION)
    elif later:
        yield Need(index, later[0], Rule.LIST)  # "A, B" needs "and C"
    if later and not conjunctions:
        return
    above = sentence.heads[first]
    if above != NO_HEAD and any(sentence.words[mark] == "that" for mark in dependents(sentence, index, {"mark"})):
        yield Need(index, above, Rule.CONJUNCTION)  # "said X and that Y"
    if dependents(sentence, first, {"preconj"}) or (above != NO_HEAD and sentence.words[above] == "between"):
        yield Need(first, index, Rule.PAIRED_CONJUNCTION)
    elif sentence.deps[first] in SUBJECTS and not sentence.tags[first].endswith("S"):
        verbs = [above, *dependents(sentence, above, {"aux", "auxpass"})]
        must_agree = any(sentence.tags[v] == "VBP" or sentence.words[v] in _PLURAL_VERBS for v in verbs)
        yield Need(first, index, Rule.JOINT_SUBJECT, soft=not must_agree)
    elif index == head + 2 and is_verb(sentence, head) and dependents(sentence, index, _COMPLEMENTS):
        yield Need(head, index, Rule.SHARED_OBJECT)  # "buy and sell shares"


def _article(sentence: Sentence, article: int, noun: int) -> Iterator[Need]:
    """Deleting "old" from "an old man" would leave the wrong article."""
    words = [index for index in range(article + 1, noun + 1) if sentence.tokens[index][0].isalnum()]
    for before, index in pairwise(words):
        if article_for(sentence.tokens[index]) != sentence.words[article]:
            yield Need(article, before, Rule.ARTICLE_FORM)
            return
