"""The form that every rule takes: if this word is kept, so is that one."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from rl_compress.english.rules.catalogue import Rule
from rl_compress.text.sentence import NO_HEAD, Mask, Sentence
from rl_compress.text.tree import is_verb

PREMODIFIERS = frozenset({"amod", "compound", "nmod"})
CALENDAR = frozenset("monday tuesday wednesday thursday friday saturday sunday today yesterday tomorrow".split())


class Need(NamedTuple):
    word: int
    needed: int
    rule: Rule
    soft: bool = False  # better kept, but it gives way to a length limit


def broken(needs: Iterable[Need], mask: Mask) -> list[Need]:
    return [need for need in needs if mask[need.word] and not mask[need.needed]]


def governing_predicate(sentence: Sentence, index: int) -> int:
    """The nearest verb above a word that is not itself a noun's premodifier or an auxiliary; else the root."""
    while (head := sentence.heads[index]) != NO_HEAD:
        index = head
        if is_verb(sentence, index) and sentence.deps[index] not in ("amod", "aux", "auxpass", "prep", "compound"):
            break
    return index


def is_set_off(sentence: Sentence, index: int) -> bool:
    """Whether a comma, dash or bracket comes just before the word's phrase, or opens it."""
    first = min(sentence.subtree(index))
    return any(sentence.words[i] in (",", "(", "--", "-", "—", "–", ";", ":") for i in (max(first - 1, 0), first))


def right_dependents(sentence: Sentence, head: int, *deps: str) -> list[int]:
    return [child for child in sentence.children[head] if child > head and sentence.deps[child] in deps]


def tied(first: int, second: int, rule: Rule) -> list[Need]:
    return [Need(first, second, rule), Need(second, first, rule)]


def whole_phrase(phrase: Sequence[int], rule: Rule) -> Iterator[Need]:
    for index in phrase[1:]:
        yield from tied(phrase[0], index, rule)
