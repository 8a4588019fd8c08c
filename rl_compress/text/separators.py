"""Which phrases a comma, colon or dash belongs to, and so whether it is wanted once some of them have gone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rl_compress.text.sentence import Mask, Sentence
from rl_compress.text.tree import SUBJECTS, is_clause

SEPARATORS = frozenset({",", ";", ":", "-", "--", "---", "—", "–"})
# Phrases that a comma opens in its own right, even where that comma also closes the phrase before.
_SET_OFF = frozenset({"advcl", "relcl", "appos", "conj", "parataxis", "ccomp", "acl", "dep"})
_FRONTED_ASIDES = frozenset({"advmod", "prep", "advcl", "parataxis"})
_PREMODIFIERS = frozenset({"amod", "compound", "nmod", "nummod"})
_CLAUSE_OPENERS = SUBJECTS | {"aux", "auxpass", "mark", "cc"}


@dataclass(frozen=True)
class Owners:
    """Of one separator. A phrase is named by its head."""

    openers: dict[int, int]  # each aside that it closes, with the mark that opened that aside
    phrases: Sequence[int]  # it is also wanted where all of these are kept, if there are any

    def want_it(self, mask: Mask) -> bool:
        closes_an_aside = any(mask[aside] and mask[opener] for aside, opener in self.openers.items())
        return closes_an_aside or (bool(self.phrases) and all(mask[phrase] for phrase in self.phrases))


class Separators:
    """`is_word` is false for the sentence's punctuation."""

    def __init__(self, sentence: Sentence, is_word: Sequence[bool]) -> None:
        self._sentence, self._is_word = sentence, is_word
        self.owners = {
            mark: self._owners_of(mark, left, right)
            for tree in sentence.tree_ranges()
            for left, right in pairwise(index for index in tree if is_word[index])
            for mark in range(left + 1, right)
            if sentence.words[mark] in SEPARATORS
        }

    def _owners_of(self, mark: int, left: int, right: int) -> Owners:
        """`left` and `right` are the words beside the mark."""
        up_left, up_right = self._sentence.path_to_root(left), self._sentence.path_to_root(right)
        head = next(node for node in up_left if node in up_right)
        # The phrases that end at the mark and those that start at it, each from the smallest to the largest.
        ending, starting = up_left[: up_left.index(head)], up_right[: up_right.index(head)]
        found = {phrase: self._opener_of_aside(phrase, mark) for phrase in ending}
        openers = {phrase: opener for phrase, opener in found.items() if opener is not None}
        if starting and starting[-1] > head:
            return Owners(openers, self._after_head(head, starting[-1], bool(openers)))
        if ending:
            return Owners(openers, self._before_head(ending[-1], starting[-1] if starting else None, openers))
        return Owners(openers, ())

    def _opener_of_aside(self, phrase: int, closer: int) -> int | None:
        sentence, dep = self._sentence, self._sentence.deps[phrase]
        if dep == "conj" or not (phrase > sentence.heads[phrase] or dep in _FRONTED_ASIDES):
            return None
        index = min(self._words_of(phrase)) - 1
        while index >= 0 and not self._is_word[index]:
            if sentence.words[index] in SEPARATORS:
                return index if sentence.words[index] == sentence.words[closer] else None
            index -= 1
        return None

    def _after_head(self, head: int, phrase: int, closes_an_aside: bool) -> Sequence[int]:
        """The mark comes before a phrase that follows its head."""
        sentence = self._sentence
        if sentence.deps[phrase] == "cc":  # a comma before "and" joins two clauses, or ends a list of three
            conjunct = next((c for c in sentence.children[head] if c > phrase and sentence.deps[c] == "conj"), phrase)
            if is_clause(sentence, conjunct):
                return [phrase]
            return [phrase, head] if sentence.deps[head] == "conj" else ()
        is_set_off = sentence.deps[phrase] in _SET_OFF or sentence.words[phrase] in ("according", "including")
        return [phrase] if is_set_off or not closes_an_aside else ()

    def _before_head(self, ending: int, starting: int | None, openers: dict[int, int]) -> Sequence[int]:
        """The mark follows a phrase, and comes before that phrase's head. `starting` is None if just before."""
        deps = self._sentence.deps
        if deps[ending] in _PREMODIFIERS:  # "a long, hot summer"
            return () if starting is None else [ending, starting]
        if deps[ending] in _CLAUSE_OPENERS:  # "she, of course, left"
            if starting is None or deps[starting] in ("aux", "auxpass", "neg"):
                return ()
            return [starting] if not openers or self._is_closed(starting) else ()
        return [ending] if ending not in openers or self._precedes_subject(ending) else ()  # "in May, she left"

    def _words_of(self, phrase: int) -> list[int]:
        return [index for index in self._sentence.subtree(phrase) if self._is_word[index]] or [phrase]

    def _is_closed(self, phrase: int) -> bool:
        after = max(self._words_of(phrase)) + 1
        return after < len(self._sentence) and self._sentence.words[after] in SEPARATORS

    def _precedes_subject(self, phrase: int) -> bool:
        sentence = self._sentence
        siblings = sentence.children[sentence.heads[phrase]]
        return any(sibling > phrase and sentence.deps[sibling] in SUBJECTS for sibling in siblings)
