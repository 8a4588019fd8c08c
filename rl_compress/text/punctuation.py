"""Which of the source's punctuation marks the kept words need."""

from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

from rl_compress.text.sentence import STOPS, Mask, Sentence
from rl_compress.text.separators import SEPARATORS, closes_a_lost_aside, stays_at_cut
from rl_compress.text.tree import is_word

_BRACKETS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_LABEL = 3  # words
_DEEPEST_UNCLOSED = 8  # marks that a closing one may pass over to find its opener
QUOTES = frozenset({'"', "'"})
_ITALICS = frozenset({"*", "_"})
_EMPHASIS = _ITALICS | {"**"}
_PAIRED = QUOTES | _EMPHASIS | _BRACKETS.keys() | set(_BRACKETS.values())


def paired_marks(sentence: Sentence) -> list[tuple[int, int]]:
    """Opening and closing quotes, brackets and Markdown's marks for emphasis."""
    words = sentence.words
    if _PAIRED.isdisjoint(words):
        return []
    pairs = []
    waiting: list[int] = []
    for index, word in enumerate(words):
        if word not in _PAIRED:
            continue
        near = range(len(waiting) - 1, max(-1, len(waiting) - 1 - _DEEPEST_UNCLOSED), -1)
        depth = next((at for at in near if _BRACKETS.get(words[waiting[at]], words[waiting[at]]) == word), None)
        spaced_after = index + 1 == len(sentence) or not sentence.is_glued(index + 1)
        starts_word = not spaced_after and is_word(sentence, index + 1)
        ends_word = is_word(sentence, index) or (sentence.is_glued(index) and is_word(sentence, index - 1))
        if word in _ITALICS and not (starts_word if depth is None else sentence.is_glued(index)):
            continue  # a bullet, or a product
        if depth is not None and word not in _BRACKETS and not (word == "'" and starts_word):
            pairs.append((waiting[depth], index))
            del waiting[depth:]
        elif word in _BRACKETS or (word in QUOTES | _EMPHASIS and not ends_word):
            waiting.append(index)
    return pairs


def word_flags(sentence: Sentence, pairs: Sequence[tuple[int, int]] | None = None) -> list[bool]:
    """For each token, whether it is a word that a policy decides on. `pairs` are the `paired_marks`, if at hand."""
    flags = [word.isalnum() or is_word(sentence, index) for index, word in enumerate(sentence.words)]
    for start, end in paired_marks(sentence) if pairs is None else pairs:
        flags[start] = flags[end] = False
    return flags


def label_length(sentence: Sentence, tree: range) -> int:
    """The tokens before the colon of "Tom:" or "Wrong answer:" that opens a sentence; 0 where there is none."""
    opening = sentence.words[tree.start : min(tree.start + _LONGEST_LABEL + 3, tree.stop - 1)]
    if ":" not in opening:
        return 0
    label = range(tree.start, tree.start + opening.index(":"))
    words = [index for index in label if is_word(sentence, index)]
    has_subject = any(sentence.tags[index] == "PRP" for index in label)
    return len(label) if 0 < len(words) <= _LONGEST_LABEL and not has_subject else 0


class Punctuator:
    """Made once for a record, and asked about any number of selections of its words."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.pairs = paired_marks(sentence)
        self.is_word = word_flags(sentence, self.pairs)
        self._words_before = [0, *accumulate(self.is_word)]
        self._trees = sentence.tree_ranges()

    def __call__(self, chosen: Mask, forced: Collection[int] = ()) -> list[bool]:
        """The chosen words, with their punctuation and any `forced` marks. Marks in `chosen` make no difference."""
        mask = [keep and word for keep, word in zip(chosen, self.is_word, strict=True)]
        if mask == self.is_word:
            return [True] * len(mask)
        kept_before = [0, *accumulate(mask)]
        for tree in self._trees:
            kept = [index for index in tree if mask[index]]
            for number, (left, right) in enumerate(pairwise(kept), 1):
                if right == left + 1:
                    continue
                if any(self.is_word[left + 1 : right]):
                    self._at_cut(kept[:number], right, mask)
                else:
                    self._between_neighbours(kept[:number], right, mask)
            if kept:
                self._at_edges(tree, kept[0], kept[-1], mask)
                self._after_label(tree, kept, mask)
        for start, end in self.pairs:
            mask[start] = mask[end] = start in forced or end in forced or self._pair_stays(start, end, kept_before)
        for index in forced:
            mask[index] = True
        return mask

    def _pair_stays(self, start: int, end: int, kept_before: list[int]) -> bool:
        """`kept_before` counts the kept words before each token, and then all of them."""
        kept, words = kept_before[end] - kept_before[start], self._words_before[end] - self._words_before[start]
        has_lost_its_frame = kept == kept_before[-1] and words < self._words_before[-1]
        # Quotation marks promise the speaker's own words, so a passage that was cut goes without them.
        is_cut_quotation = self.sentence.words[start] in QUOTES and kept < words
        return kept > 0 and not has_lost_its_frame and not is_cut_quotation

    def _between_neighbours(self, kept: list[int], right: int, mask: list[bool]) -> None:
        """Both words were neighbours in the source too, so a mark stays unless it closed an aside that is now open."""
        for index in range(kept[-1] + 1, right):
            word = self.sentence.words[index]
            if word in SEPARATORS:
                mask[index] = not closes_a_lost_aside(self.sentence, kept, index, mask)
            else:
                mask[index] = word not in _PAIRED or self._is_part_of_word(index)

    def _at_cut(self, kept: list[int], right: int, mask: list[bool]) -> None:
        """One separator at most stays where words were deleted, and a stronger one rather than a comma."""
        words, left = self.sentence.words, kept[-1]
        marks = [index for index in range(left + 1, right) if words[index] in SEPARATORS]
        if marks and stays_at_cut(self.sentence, kept, right, marks, mask):
            mask[next((index for index in marks if words[index] != ","), marks[0])] = True
        self._keep_attached(left, left + 1, mask)
        self._keep_attached(right, right - 1, mask)

    def _at_edges(self, tree: range, first: int, last: int, mask: list[bool]) -> None:
        words = self.sentence.words
        opening = next(index for index in tree if self.is_word[index])
        for index in range(tree.start, opening):  # a bullet, a speaker's dash, or the sign that it began earlier
            mask[index] = words[index] in ("-", "–", "—", "*", "•", "...") and index == tree.start
        self._keep_attached(first, first - 1, mask)
        self._keep_attached(last, last + 1, mask)
        for index in reversed(tree):  # the closing stop and its footnotes, even where a deleted emoji follows them
            is_footnote = self.sentence.is_footnote(index)
            if index == last or (any(map(str.isalnum, words[index])) and not is_footnote):
                break
            mask[index] |= words[index] in STOPS or words[index] == ":" or is_footnote

    def _after_label(self, tree: range, kept: list[int], mask: list[bool]) -> None:
        """A label keeps its colon, and no other separator follows that."""
        colon = tree.start + label_length(self.sentence, tree)
        if kept[0] < colon < kept[-1]:
            for index in range(colon, next(word for word in kept if word > colon)):
                mask[index] = index == colon or (mask[index] and self.sentence.words[index] not in SEPARATORS)

    def _keep_attached(self, word: int, mark: int, mask: list[bool]) -> None:
        if 0 <= mark < len(mask) and not self.is_word[mark] and self.sentence.is_glued(max(word, mark)):
            mask[mark] |= self._is_part_of_word(mark)

    def _is_part_of_word(self, index: int) -> bool:
        """As in '90s, goin', 6' 2", _private, -5 and Paris[2]."""
        sentence, word = self.sentence, self.sentence.words[index]
        after = sentence.words[index + 1] if index + 1 < len(sentence) and sentence.is_glued(index + 1) else ""
        before = sentence.words[index - 1] if sentence.is_glued(index) else ""
        if word == "'":
            return after[:1].isdigit() or before[-1:].isdigit() or before.endswith(("in", "s"))
        is_sign = word in ("-", "–") and after[:1] in tuple("0123456789$€£") and not before
        return is_sign or sentence.is_footnote(index) or word in ("_", "*") or (word == '"' and before[-1:].isdigit())
