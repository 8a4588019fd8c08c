"""Promises about meaning that a pruned tree keeps by its shape or its grammar, and a chain must be told."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, is_set_off
from rl_compress.english.rules.provisos import is_instruction
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_clause, is_verb

_NEGATIVE_NUMBER = re.compile(r"[-−]\d")
_MODALS = frozenset("may might could would should must can ca shall ought 'd".split())
_FIRST_PERSON = frozenset({"i", "we"})
_SELF_REFERENCE = _FIRST_PERSON | {"me", "my", "our"}
_POSSESSIVES = frozenset("my our your his her their".split())
_BOUND_PREPOSITIONS = {
    "stop prevent prohibit ban bar discourag": "from",
    "blam": "on for",
    "mistak mistook mistaken exchang swap substitut": "for",
    "remind depriv reliev": "of",
    "confus replac equat": "with",
    "put plac": "in into on onto under behind inside at",
}
_BINDING_VERB = re.compile(rf"({'|'.join(' '.join(_BOUND_PREPOSITIONS).split())})[pnrt]?(?:e|e?s|ed|ing)?")
# These rules protect a claim, which may lie in its verb or in the complement: "is safe".
_CLAIM_RULES = frozenset(
    {Rule.NEGATION, Rule.HEDGE, Rule.MODAL, Rule.CONDITION, Rule.ATTRIBUTION, Rule.RETRACTION, Rule.DOUBTED_CLAIM}
)
# These name every word that they want.
_SPELLED_OUT = frozenset({Rule.LABEL, Rule.CONTINUATION, Rule.EXAMPLE, Rule.QUOTATION, Rule.FOREIGN_TEXT})


def promise_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for index, head in enumerate(sentence.heads):
        yield from _outcome(sentence, index)
        if head == NO_HEAD:
            continue
        yield from _announced_subject(sentence, index)
        dep, word = sentence.deps[index], sentence.words[index]
        if _NEGATIVE_NUMBER.match(word) and "".join(sentence.tags[index + 1 : index + 2]).startswith("NN"):
            yield Need(index + 1, index, Rule.NUMBER)  # the parser often takes "-12" for a dash
        elif dep == "aux" and word in _MODALS:
            yield Need(head, index, Rule.MODAL)
        elif dep == "relcl" and sentence.words[-1] == "?" and not is_set_off(sentence, index):
            # Without the clause, the question is about something else.
            yield from (Need(head, each, Rule.LIMIT) for each in sentence.subtree(index))
        elif dep == "cc" and word in ("or", "nor"):
            for other in [child for child in dependents(sentence, head, {"conj"}) if child > index][:1]:
                yield Need(index, other, Rule.ALTERNATIVE)
        elif dep in ("ccomp", "xcomp", "pcomp", "acl") and is_verb(sentence, index):
            frame = sentence.heads[head] if sentence.deps[head] == "prep" else head  # "accused of stealing"
            if frame != NO_HEAD and _casts_doubt(sentence, frame, index, lists):
                yield Need(index, frame, Rule.DOUBTED_CLAIM)


def _outcome(sentence: Sentence, verb: int) -> Iterator[Need]:
    """To stop children from opening it is not to stop children. The parser often hangs the phrase on the object."""
    if (stem := _BINDING_VERB.fullmatch(sentence.words[verb])) and dependents(sentence, verb, {"dobj"}):
        wanted = next(found for stems, found in _BOUND_PREPOSITIONS.items() if stem[1] in stems.split()).split()
        after = (index for index in sorted(sentence.subtree(verb)) if index > verb and sentence.words[index] in wanted)
        if (preposition := next(after, None)) and not dependents(sentence, verb, {"prt"}):
            yield Need(verb, preposition, Rule.OUTCOME)


def _announced_subject(sentence: Sentence, index: int) -> Iterator[Need]:
    """In "My uncle, he paid", the pronoun alone names nobody."""
    if sentence.words[index] in ("he", "she", "they") and index > 2 and sentence.words[index - 1] == ",":
        noun = index - 2
        is_bare = sentence.heads[noun] in (sentence.heads[index], NO_HEAD) and sentence.tags[noun].startswith("NN")
        if is_bare and any(sentence.words[each] in _POSSESSIVES for each in sentence.children[noun]):
            yield Need(index, noun, Rule.ANNOUNCED_SUBJECT)


def _casts_doubt(sentence: Sentence, frame: int, clause: int, lists: WordLists) -> bool:
    """Whether the clause, without the word that frames it, would claim what the sentence does not."""
    words = sentence.words
    subjects = dependents(sentence, frame, SUBJECTS)
    around = [*sentence.children[frame], *(child for subject in subjects for child in sentence.children[subject])]
    if words[frame] in lists["doubting_frames"]:
        return True
    if sentence.deps[clause] != "ccomp":
        return False
    if any(words[index] in lists["negations"] or words[index] in lists["doubtful_sources"] for index in around):
        return True
    if is_instruction(sentence, frame):  # "Write that it is new" does not say that it is
        return words[frame] not in ("note", "remember", "notice", "recall", "see", "let", "keep", "bear")
    if not subjects or words[subjects[0]] in _FIRST_PERSON:
        return False
    if any(words[index] in lists["accusations"] for index in sentence.subtree(clause)):
        return True
    is_quoted = any(words[i] in _SELF_REFERENCE for i in dependents(sentence, clause, SUBJECTS)) and '"' in words
    return words[frame] in lists["opinion_frames"] or (is_quoted and words[frame] in lists["neutral_reporting"])


def context_needs(sentence: Sentence, forced: Iterable[int]) -> Iterator[Need]:
    """A word that the user wants kept stays in its own clause. Alone, "on Tuesday" could become the subject."""
    for index in forced:
        for word, head in pairwise(sentence.path_to_root(index)):
            if is_clause(sentence, word) or sentence.deps[word] in ("punct", "conj"):
                break
            yield from (Need(word, each, Rule.NAME) for each in (head, *dependents(sentence, head, SUBJECTS)))


def completions(sentence: Sentence, needs: Iterable[Need]) -> Iterator[Need]:
    """These needs, and more: a word that a rule keeps brings what it cannot do without, as "if" its clause."""
    for word, needed, rule, _ in needs:
        if rule in _SPELLED_OUT:
            yield Need(word, needed, rule)
            continue
        complements = dependents(sentence, word, {"acomp", "attr"}) if rule in _CLAIM_RULES else []
        for index in _core(sentence, needed, word):
            yield from (Need(claim, index, rule) for claim in (word, *complements))


def _core(sentence: Sentence, index: int, claim: int) -> list[int]:
    dep, head = sentence.deps[index], sentence.heads[index]
    core = [index]
    if head not in (claim, NO_HEAD) and (
        dep in ("mark", "det") or (dep == "aux" and dependents(sentence, head, SUBJECTS))
    ):
        core.append(head)
    if dep == "conj":
        core += [cc for cc in dependents(sentence, head, {"cc"}) if head < cc < index][-1:]
    for word in core:
        if sentence.tags[word] in ("IN", "TO") or is_verb(sentence, word):
            core += dependents(sentence, word, {"pobj", "pcomp", *SUBJECTS})
        if sentence.words[word] == "according":
            core += dependents(sentence, word, {"prep"})
    return core
