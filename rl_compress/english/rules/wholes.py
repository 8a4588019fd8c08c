"""Names, numbers and identifiers, which are kept whole or not at all."""

from collections.abc import Iterator
from itertools import pairwise

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import CALENDAR, Need, tied
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import is_word

_NAME_PARTICLES = frozenset({"&", "de", "van", "von", "der", "del", "da", "bin", "al", "la", "le", "du", "di"})
_RANGE_MARKS = frozenset({"-", "–", "to", "/", "x", "by", ":"})
_MEASURED = frozenset(
    {"ago", "old", "tall", "long", "wide", "high", "deep", "away", "later", "earlier", "late", "early"}
)
_PERIODS = frozenset("second minute hour day night week month quarter year share barrel gallon head piece".split())


def name_runs(sentence: Sentence, lists: WordLists) -> list[range]:
    """Stretches of tokens that are one name. A title ends its run, so the name after it can stand alone."""
    runs: list[range] = []
    for index in _name_parts(sentence):
        start = runs[-1].start if runs and runs[-1].stop == index else index
        if start < index:
            ends_title = sentence.words[index - 1] in lists["titles"] and sentence.words[index] not in lists["titles"]
            # "Told Reuters Smith had left": neighbours that are different phrases.
            is_apart = sentence.heads[index - 1] < start and not start <= sentence.heads[index] < index
            if is_apart or (ends_title and _is_personal_name(sentence, index)):
                start = index
        runs[-1 if start < index else len(runs) :] = [range(start, index + 1)]
    return runs


def _is_personal_name(sentence: Sentence, index: int) -> bool:
    """Tells "Judge Smith" from "General Motors" and "Justice Department": only a first name and surname qualify."""
    return index + 1 < len(sentence) and sentence.tags[index + 1] == "NNP" and sentence.heads[index] > index


def _name_parts(sentence: Sentence) -> Iterator[int]:
    words, tags = sentence.words, sentence.tags
    proper = {index for index, tag in enumerate(tags) if tag[:3] == "NNP" and words[index] not in CALENDAR}
    for index in sorted({near for at in proper for near in (at - 1, at, at + 1) if 0 <= near < len(words)}):
        if index in proper:
            is_part = is_word(sentence, index) and (
                not sentence.tokens[index].islower() or words[index] in _NAME_PARTICLES or sentence.text.islower()
            )
        elif words[index] in _NAME_PARTICLES:
            is_part = index - 1 in proper and index + 1 in proper
        else:
            is_capitalised = index > 0 and sentence.tokens[index][0].isupper() and not sentence.text.isupper()
            is_part = (
                is_capitalised and tags[index].startswith(("NN", "JJ", "VB", "CD")) and words[index] not in CALENDAR
            )
        if is_part:
            yield index


def whole_needs(sentence: Sentence, lists: WordLists) -> Iterator[Need]:
    for run in name_runs(sentence, lists):
        for first, second in pairwise(run):
            yield from tied(first, second, Rule.NAME)
        yield from _role_before(sentence, run.start)
        after = run.stop
        if after + 1 < len(sentence) and sentence.words[after] == "of" and sentence.heads[after] in run:
            is_name = any(sentence.tags[child].startswith("NNP") for child in sentence.children[after])
            if is_name and sentence.tokens[after - 1][0].isupper():
                yield Need(after - 1, after, Rule.NAME, soft=len(run) > 1)  # "Bank of America"; "John Smith of Boston"
    for index in range(len(sentence)):
        if sentence.is_glued(index):
            yield from _unspaced(sentence, index)
        yield from _number(sentence, index)


def _role_before(sentence: Sentence, name: int) -> Iterator[Need]:
    """ "Gossip website Gawker" may become "Gawker", but reads badly as "website Gawker"."""
    role = name - 1
    if role > 0 and sentence.tags[role] in ("NN", "NNS") and sentence.deps[role] in ("compound", "nmod"):
        before = role - 1
        if sentence.tags[before].startswith(("NN", "JJ")) and sentence.heads[before] >= role:
            yield Need(role, before, Rule.ROLE, soft=True)


def _unspaced(sentence: Sentence, index: int) -> Iterator[Need]:
    """Tokens with no space between are one written word: "don't", "$5", "10km", "f(x)"."""
    if not is_word(sentence, index):
        return
    before = index - 1
    if sentence.words[before] in ("(", "[", "-", "_", "/", ".") and sentence.is_glued(before):
        before -= 1
    if is_word(sentence, before):
        yield from tied(before, index, Rule.WRITTEN_WORD)


def _number(sentence: Sentence, index: int) -> Iterator[Need]:
    head, dep, word = sentence.heads[index], sentence.deps[index], sentence.words[index]
    if head == NO_HEAD:
        return
    is_number = sentence.tags[index] in ("CD", "$")
    head_is_number = sentence.tags[head] in ("CD", "$")
    if (
        dep == "quantmod"
        or (dep == "nummod" and not (index > head and "," in sentence.words[head:index]))
        or (head_is_number and index < head and dep != "punct")
    ):
        yield Need(head, index, Rule.NUMBER)
    elif (
        dep == "npadvmod"
        and index < head
        and (sentence.words[head] in _MEASURED or sentence.tags[head] in ("JJR", "RBR"))
    ):
        yield Need(head, index, Rule.MEASURE)
    elif word == "per" or (word in _PERIODS and dep == "npadvmod" and sentence.words[index - 1] in ("a", "an", "each")):
        start = index if word == "per" else index - 1
        if any(tag in ("CD", "$") for tag in sentence.tags[max(0, start - 3) : start]):
            yield Need(start - 1, index, Rule.RATE)
    if not is_number:
        return
    if index >= 2 and sentence.words[index - 2 : index] == ["no", "."]:
        yield from tied(index - 2, index, Rule.NUMBER)
    after = index + 1
    is_attached = after < len(sentence) and (sentence.heads[after] == index or head == after)
    if is_attached and sentence.tags[after][:2] in ("NN", "CD") and sentence.deps[after] != "npadvmod":
        yield from tied(index, after, Rule.UNIT)
    if index >= 2 and sentence.words[index - 1] in _RANGE_MARKS and sentence.tags[index - 2] == "CD":
        yield from tied(index - 2, index, Rule.RANGE)
    if sentence.words[index - 1] == "and" and "between" in sentence.words[max(0, index - 7) : index]:
        between = max(i for i in range(index) if sentence.words[i] == "between")
        yield from (*tied(between, index, Rule.RANGE), Need(index, index - 1, Rule.RANGE))
    opener = next((i for i in (head, sentence.heads[head]) if i != NO_HEAD and sentence.words[i] == "from"), None)
    if opener is not None:
        end = max(sentence.subtree(index)) if head == opener else max(head, index)
        if end + 2 < len(sentence) and sentence.words[end + 1] == "to" and sentence.tags[end + 2] in ("CD", "$"):
            yield from tied(opener, end + 1, Rule.RANGE)
