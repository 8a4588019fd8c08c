"""Which clauses may stand alone, without the words above them."""

from collections.abc import Iterator

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.grammar import is_spliced
from rl_compress.english.rules.needs import Need
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_clause, is_verb

PERSONAL_PRONOUNS = frozenset("he she it they his her its their".split())
_SPEAKER_PRONOUNS = frozenset("i we you me us my our your".split())
_BREAKS = frozenset({":", "-", "--", "—", "–", ")"})


def lead_words(sentence: Sentence, lists: WordLists) -> list[int]:
    """The roots, and the heads of the clauses that the sentence asserts: "Officials said [the road is shut]"."""
    leads = list(sentence.roots)
    if "?" in sentence.words:
        return leads
    for head in leads:
        leads += [child for child in sentence.children[head] if _is_asserted(sentence, child, lists)]
    return leads


def claim_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    """The same rule as needs, for judging any mask: a clause that is not asserted keeps the word that frames it."""
    leads = lead_words(sentence, lists)
    for index, dep in enumerate(sentence.deps):
        if dep in ("ccomp", "xcomp", "pcomp", "advcl") and is_verb(sentence, index) and index not in leads:
            markers = {sentence.words[marker] for marker in dependents(sentence, index, {"mark", "advmod"})}
            if markers.isdisjoint({"after", "because", "since", "although", "though", "while", "when", "as"}):
                yield Need(index, sentence.heads[index], Rule.FRAME)


def statement_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    """Pressed for room, a chain would let any fragment stand as the sentence. So each word keeps an asserted clause."""
    yield from claim_needs(sentence, lists)
    leads = lead_words(sentence, lists)
    for index in range(len(sentence)):
        lead = next(above for above in sentence.path_to_root(index) if above in leads)
        if lead == index:
            yield from (Need(lead, subject, Rule.SUBJECT) for subject in dependents(sentence, lead, SUBJECTS))
        elif is_verb(sentence, lead):
            yield Need(index, lead, Rule.FRAME)
        if sentence.deps[index] == "ccomp" and sentence.words[sentence.heads[index]] in lists["neutral_reporting"]:
            yield Need(sentence.heads[index], index, Rule.CLAUSAL_COMPLEMENT)  # never just "Police said."
        if sentence.deps[index] == "mark" and sentence.words[index] != "that" and index != lead:
            yield Need(sentence.heads[index], index, Rule.CLAUSE_MARKER)
        if sentence.deps[index] == "acl" and index not in leads:
            yield Need(index, sentence.heads[index], Rule.FRAME)


def needs_its_speaker(sentence: Sentence, clause: int) -> bool:
    """Whether the clause's subject points at someone named outside it, or the clause is a demand."""
    subjects = dependents(sentence, clause, SUBJECTS)
    words = [index for subject in subjects for index in (subject, *dependents(sentence, subject, {"poss"}))]
    is_demand = any(sentence.words[aux] in ("should", "must", "ought") for aux in dependents(sentence, clause, {"aux"}))
    return is_demand or any(sentence.words[index] in PERSONAL_PRONOUNS for index in words)


def _is_asserted(sentence: Sentence, clause: int, lists: WordLists) -> bool:
    head, dep = sentence.heads[clause], sentence.deps[clause]
    if dep not in ("ccomp", "conj", "parataxis", "dep", "appos", "acl") or not is_clause(sentence, clause):
        return False
    openers = [c for c in sentence.children[clause] if sentence.deps[c] == "mark" or sentence.tags[c].startswith("W")]
    if any(sentence.words[opener] != "that" or sentence.deps[opener] != "mark" for opener in openers):
        return False
    inside = sentence.subtree(clause)
    if any(phrase[0] not in inside for phrase in lists["retractions"].find(sentence.words)):
        return False
    is_mistagged_report = dep == "ccomp" and clause < head and sentence.words[head] in lists["neutral_reporting"]
    if not is_verb(sentence, head) and not is_mistagged_report:  # after a dateline or a label
        before = sentence.words[: min(inside)]
        is_doubted = any(word in lists["doubtful_sources"] or word in lists["negations"] for word in before)
        return not openers and not is_doubted and bool(_BREAKS & {*before[-1:], sentence.words[min(inside)]})
    if dep == "conj":
        conjunctions = {sentence.words[cc] for cc in dependents(sentence, head, {"cc"})}
        is_reported = bool(openers or dependents(sentence, head, {"ccomp"}))
        is_imperative = not dependents(sentence, head, SUBJECTS)
        return conjunctions <= {"and", "but"} and not is_reported and not is_imperative
    if dep != "ccomp":
        return False
    if is_spliced(sentence, clause):
        return True
    is_quoted_speaker = any(sentence.words[i] in _SPEAKER_PRONOUNS and sentence.tokens[i] != "US" for i in inside)
    return not is_quoted_speaker and _reports_neutrally(sentence, head, lists)


def _reports_neutrally(sentence: Sentence, verb: int, lists: WordLists) -> bool:
    if sentence.words[verb] not in lists["neutral_reporting"]:
        return False
    # The verb's own words and its subject's, two levels deep: "no study has shown", "falsely said", "may say".
    own = [child for child in sentence.children[verb] if sentence.deps[child] in SUBJECTS | {"aux", "neg", "advmod"}]
    own += [
        below for child in own for below in dependents(sentence, child, {"det", "amod", "compound", "poss", "advmod"})
    ]
    doubts = [lists[name] for name in ("negations", "hedges", "doubtful_sources")]
    return not any(
        (sentence.tags[index] == "MD" and sentence.words[index] != "can")
        or any(sentence.words[index] in each for each in doubts)
        or (sentence.deps[index] == "advmod" and sentence.words[index] in lists["truth_modifiers"])
        for index in own
    )
