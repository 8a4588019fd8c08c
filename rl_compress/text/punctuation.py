"""Which of the source's punctuation marks the kept words need."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import pairwise

from rl_compress.text.sentence import NO_HEAD, STOPS, Mask, Sentence
from rl_compress.text.tree import SUBJECTS, is_clause, is_word

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_QUOTES = frozenset({'"', "'"})
_PAIRED = _QUOTES | _BRACKETS.keys() | set(_BRACKETS.values())
_SEPARATORS = frozenset({",", ";", ":", "-", "--", "---", "—", "–"})
# Phrases that a comma opens in its own right, even where that comma also closes the phrase before.
_SET_OFF = frozenset({"advcl", "relcl", "appos", "conj", "parataxis", "ccomp", "acl", "dep"})


def paired_marks(sentence: Sentence) -> list[tuple[int, int]]:
    """Opening and closing quotes and brackets."""
    pairs = []
    waiting: list[int] = []
    for index, word in enumerate(sentence.words):
        if word not in _PAIRED:
            continue
        opener = next(
            (i for i in reversed(waiting[-8:]) if _BRACKETS.get(sentence.words[i], sentence.words[i]) == word), None
        )
        spaced_after = index + 1 == len(sentence) or not sentence.is_glued(index + 1)
        starts_word = not spaced_after and is_word(sentence, index + 1)
        ends_word = is_word(sentence, index) or (sentence.is_glued(index) and is_word(sentence, index - 1))
        if opener is not None and word not in _BRACKETS and not (word == "'" and starts_word):
            pairs.append((opener, index))
            del waiting[waiting.index(opener) :]
        elif word in _BRACKETS or (word in _QUOTES and not ends_word):
            waiting.append(index)
    return pairs


class Punctuator:
    """Made once for a record, and asked about any number of selections of its words."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.pairs = paired_marks(sentence)
        paired = {index for pair in self.pairs for index in pair}
        self.is_word = [is_word(sentence, index) and index not in paired for index in range(len(sentence))]
        self._trees = sentence.tree_ranges()

    def __call__(self, chosen: Mask, forced: Collection[int] = ()) -> list[bool]:
        """The chosen words, with their punctuation and any `forced` marks. Marks in `chosen` make no difference."""
        mask = [keep and word for keep, word in zip(chosen, self.is_word, strict=True)]
        if mask == self.is_word:
            return [True] * len(mask)
        kept_before = [0]
        for keep in mask:
            kept_before.append(kept_before[-1] + keep)
        for tree in self._trees:
            kept = [index for index in tree if mask[index]]
            for left, right in pairwise(kept):
                if right > left + 1:
                    self._between(left, right, mask)
            if kept:
                self._at_edges(tree, kept[0], kept[-1], mask)
        for start, end in self.pairs:
            inside = kept_before[end] - kept_before[start]
            has_lost_its_frame = inside == kept_before[-1] and (any(self.is_word[:start]) or any(self.is_word[end:]))
            # Quotation marks promise the speaker's own words, so a passage that was cut goes without them.
            is_cut = self.sentence.words[start] in _QUOTES and inside < sum(self.is_word[start:end])
            mask[start] = mask[end] = (
                (inside > 0 and not has_lost_its_frame and not is_cut) or start in forced or end in forced
            )
        for index in forced:
            mask[index] = True
        return mask

    def _between(self, left: int, right: int, mask: list[bool]) -> None:
        words, gap = self.sentence.words, range(left + 1, right)
        if not any(self.is_word[index] for index in gap):
            for index in gap:
                is_unpaired = words[index] in _PAIRED and not self._is_part_of_word(index)
                mask[index] = not is_unpaired and (
                    words[index] not in _SEPARATORS or self._is_wanted(index, mask, True)
                )
            return
        wanted = [index for index in gap if words[index] in _SEPARATORS and self._is_wanted(index, mask, False)]
        if wanted:
            mask[next((index for index in wanted if words[index] != ","), wanted[0])] = True
        self._keep_attached(left, left + 1, mask)
        self._keep_attached(right, right - 1, mask)

    def _at_edges(self, tree: range, first: int, last: int, mask: list[bool]) -> None:
        words = self.sentence.words
        opening = next(index for index in tree if self.is_word[index])
        for index in range(tree.start, opening):  # a bullet
            mask[index] = words[index] in ("-", "*", "•") and index == tree.start
        self._keep_attached(first, first - 1, mask)
        self._keep_attached(last, last + 1, mask)
        for index in reversed(tree):
            if self.is_word[index]:
                break
            mask[index] |= words[index] in STOPS or words[index] == ":"

    def _keep_attached(self, word: int, mark: int, mask: list[bool]) -> None:
        if 0 <= mark < len(mask) and not self.is_word[mark] and self.sentence.is_glued(max(word, mark)):
            mask[mark] |= self._is_part_of_word(mark)

    def _is_part_of_word(self, index: int) -> bool:
        """As in '90s, goin', 6' 2", _private and -5."""
        sentence, word = self.sentence, self.sentence.words[index]
        after = sentence.words[index + 1] if index + 1 < len(sentence) and sentence.is_glued(index + 1) else ""
        before = sentence.words[index - 1] if sentence.is_glued(index) else ""
        if word == "'":
            return after[:1].isdigit() or before[-1:].isdigit() or before.endswith(("in", "s"))
        is_sign = word in ("-", "–") and after[:1] in tuple("0123456789$€£") and not before
        return is_sign or word in ("_", "*") or (word == '"' and before[-1:].isdigit())

    def _is_wanted(self, mark: int, mask: Sequence[bool], neighbours_kept: bool) -> bool:
        closes, marks = self._owners.get(mark, ([], []))
        if any(mask[phrase] and mask[opener] for phrase, opener in closes):
            return True
        return any(all(mask[phrase] for phrase in phrases) for phrases in marks) or (neighbours_kept and not closes)

    @cached_property
    def _owners(self) -> dict[int, tuple[list[tuple[int, int]], list[tuple[int, ...]]]]:
        """For each separator: the phrases that it closes, each with the mark that opened it; and the groups of
        phrases that want it if all of a group are kept."""
        owners = {}
        for tree in self._trees:
            for left, right in pairwise(index for index in tree if self.is_word[index]):
                for mark in range(left + 1, right):
                    if self.sentence.words[mark] in _SEPARATORS:
                        owners[mark] = self._owners_between(left, right, mark)
        return owners

    def _owners_between(self, left: int, right: int, mark: int) -> tuple[list[tuple[int, int]], list[tuple[int, ...]]]:
        sentence = self.sentence
        up_left, up_right = self._path(left), self._path(right)
        common = next(node for node in up_left if node in up_right)
        ending, starting = up_left[: up_left.index(common)], up_right[: up_right.index(common)]
        closes = []
        for phrase in ending:
            opener = self._opener(phrase)
            is_aside = phrase > sentence.heads[phrase] or sentence.deps[phrase] in (
                "advmod",
                "prep",
                "advcl",
                "parataxis",
            )
            if (
                opener is not None
                and is_aside
                and sentence.deps[phrase] != "conj"
                and sentence.words[opener] == sentence.words[mark]
            ):
                closes.append((phrase, opener))

        marks: list[tuple[int, ...]] = []
        if starting and starting[-1] > common:  # the phrase to the right follows its head
            phrase = starting[-1]
            if sentence.deps[phrase] == "cc":
                conjunct = next(
                    (c for c in sentence.children[common] if c > phrase and sentence.deps[c] == "conj"), phrase
                )
                if is_clause(sentence, conjunct):
                    marks.append((phrase,))
                elif sentence.deps[common] == "conj":
                    marks.append((phrase, common))
            elif (
                not closes or sentence.deps[phrase] in _SET_OFF or sentence.words[phrase] in ("according", "including")
            ):
                marks.append((phrase,))
        elif ending:  # both sides come before their head
            phrase = ending[-1]
            if sentence.deps[phrase] in ("amod", "compound", "nmod", "nummod"):
                marks += [(phrase, starting[-1])] if starting else []
            elif sentence.deps[phrase] in SUBJECTS | {"aux", "auxpass", "mark", "cc"}:
                marks += (
                    [(starting[-1],)]
                    if starting
                    and sentence.deps[starting[-1]] not in ("aux", "auxpass", "neg")
                    and (not closes or self._is_closed(starting[-1]))
                    else []
                )
            elif all(phrase != closed for closed, _ in closes) or self._precedes_subject(phrase):
                marks.append((phrase,))
        return closes, marks

    def _path(self, index: int) -> list[int]:
        path = [index]
        while self.sentence.heads[path[-1]] != NO_HEAD:
            path.append(self.sentence.heads[path[-1]])
        return path

    def _words_of(self, phrase: int) -> list[int]:
        return [index for index in self.sentence.subtree(phrase) if self.is_word[index]] or [phrase]

    def _opener(self, phrase: int) -> int | None:
        index = min(self._words_of(phrase)) - 1
        while index >= 0 and not self.is_word[index]:
            if self.sentence.words[index] in _SEPARATORS:
                return index
            index -= 1
        return None

    def _is_closed(self, phrase: int) -> bool:
        after = max(self._words_of(phrase)) + 1
        return after < len(self.sentence) and self.sentence.words[after] in _SEPARATORS

    def _precedes_subject(self, phrase: int) -> bool:
        siblings = self.sentence.children[self.sentence.heads[phrase]]
        return any(sibling > phrase and self.sentence.deps[sibling] in SUBJECTS for sibling in siblings)
