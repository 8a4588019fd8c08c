"""Finding the errors of a compression, in the classes of Puzikov (2021)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.gather import Family, needs_of
from rl_compress.english.rules.leads import PERSONAL_PRONOUNS
from rl_compress.english.rules.needs import Need, broken
from rl_compress.english.word_lists import word_lists
from rl_compress.envs.meaning import truth_needs
from rl_compress.text.sentence import NO_HEAD, Mask, Sentence
from rl_compress.text.tree import FINITE_TAGS, TreeFaults, dependents, is_finite, is_verb, is_word, tree_faults

GRAMMAR_CLASSES = ("finish", "stitch", "rd-pron", "verb-miss")
MEANING_CLASSES = ("p-pron", "info-miss", "mean-change")
ERROR_CLASSES = GRAMMAR_CLASSES + MEANING_CLASSES

OPEN_ENDED_TAGS = frozenset({"DT", "IN", "TO", "CC", "MD", "POS", "PRP$", "WDT", "WP", "WRB", "$"})
_RELATIVES = frozenset({"that", "which", "who", "whom", "whose", "where"})
_DEMONSTRATIVES = frozenset({"this", "that", "these", "those"})
# Headlines go without these, and readers do not mind.
HEADLINE_RULES = frozenset({Rule.DETERMINER, Rule.POSSESSOR, Rule.CLAUSE_MARKER, Rule.ARTICLE_FORM})
_MINOR_RULES = HEADLINE_RULES | {Rule.PREDETERMINER, Rule.INDIRECT_OBJECT, Rule.QUESTION_WORD}
_CLEAR_EVEN_IF_GARBLED = frozenset({Rule.NEGATION, Rule.HEDGE, Rule.CONDITION})
# Below this share of the salient content, too little is left to know what happened.
LOW_COVERAGE = 0.3


@dataclass(frozen=True)
class Error:
    kind: str
    token: int  # the kept token at which it shows
    detail: str


class Analysis:
    """What a mask does to its source's parse. For a sentence alone, the mask keeps everything."""

    def __init__(self, sentence: Sentence, mask: Mask) -> None:
        self.sentence, self.mask = sentence, mask
        self.kept = [index for index in range(len(sentence)) if mask[index] and is_word(sentence, index)]

    @cached_property
    def faults(self) -> TreeFaults:
        return tree_faults(self.sentence, self.mask)

    @cached_property
    def broken_grammar(self) -> list[Need]:
        return self._among_words(broken(needs_of(self.sentence, word_lists(), [Family.GRAMMAR]), self.mask))

    @cached_property
    def broken_wholes(self) -> list[Need]:
        return self._among_words(broken(needs_of(self.sentence, word_lists(), [Family.WHOLES]), self.mask))

    def _among_words(self, needs: list[Need]) -> list[Need]:
        return [need for need in needs if is_word(self.sentence, need.word) and is_word(self.sentence, need.needed)]

    @cached_property
    def has_finite_verb(self) -> bool:
        return any(self.sentence.tags[index] in FINITE_TAGS for index in self.kept)

    @property
    def ends_open(self) -> bool:
        sentence, last = self.sentence, self.kept[-1]
        if (
            sentence.deps[last] in ("aux", "auxpass", "det", "mark", "cc", "poss")
            and not self.mask[sentence.heads[last]]
        ):
            return True
        is_stranded = sentence.tags[last] in ("IN", "TO") and any(sentence.tags[i].startswith("W") for i in self.kept)
        is_pronoun = sentence.tags[last] == "DT" and sentence.words[last] not in ("a", "an", "the")
        return (
            sentence.tags[last] in OPEN_ENDED_TAGS
            and sentence.deps[last] != "prt"
            and not is_stranded
            and not is_pronoun
        )

    def grammar_errors(self) -> Iterator[Error]:
        sentence, words, kept = self.sentence, self.sentence.words, self.kept
        if not kept:
            yield Error("verb-miss", 0, "nothing is left")
            return
        first, last = kept[0], kept[-1]
        serious = [need for need in self.broken_grammar if not need.soft and need.rule not in _MINOR_RULES]
        cut_short = [
            need for need in serious if need.needed > last and not any(need.word < i < last for i in self._verbs())
        ]
        is_dangling = sentence.deps[last] in ("amod", "compound", "nummod") and not self.mask[sentence.heads[last]]
        if self.ends_open or cut_short or is_dangling:
            yield Error("finish", last, f'it ends at "{sentence.tokens[last]}"')

        is_relative = words[first] in _RELATIVES and sentence.tags[first].startswith("W") and "?" not in words
        is_demonstrative = (
            words[first] in _DEMONSTRATIVES and sentence.deps[first] != "det" and self._has_lost_noun_before(first)
        )
        if is_relative or is_demonstrative:
            yield Error("rd-pron", first, f'it opens with "{sentence.tokens[first]}"')

        had_verb = all(self.mask) or any(is_verb(sentence, i) and is_finite(sentence, i) for i in range(len(sentence)))
        is_imperative = sentence.tags[first] == "VB"
        if had_verb and not self.has_finite_verb and not is_imperative:
            yield Error("verb-miss", first, "it has no finite verb")
            return
        loose = [top for top in self.faults.tops if not (top == last and (is_dangling or self.ends_open))]
        if self.faults.extra_tops and len(loose) > 1:
            main = max(loose, key=lambda top: (is_verb(sentence, top), -sentence.depths[top]))
            stray = next(top for top in loose if top != main)
            yield Error("stitch", stray, f'"{sentence.tokens[stray]}" has lost the word that linked it')
        elif inner := [need for need in serious if need not in cut_short]:
            yield Error(
                "stitch",
                inner[0].word,
                f'"{sentence.tokens[inner[0].word]}" has lost "{sentence.tokens[inner[0].needed]}"',
            )

    def meaning_errors(self, coverage: float, is_readable: bool) -> Iterator[Error]:
        """`coverage` is the kept share of the source's salient content. Garbled text states nothing, so for it
        only a lost negation, hedge or condition counts as a change of meaning."""
        sentence, tokens = self.sentence, self.sentence.tokens
        if not self.kept:
            yield Error("info-miss", 0, "nothing is left")
            return
        first = self.kept[0]
        if sentence.words[first] in PERSONAL_PRONOUNS and not self._is_empty_it(first):
            yield Error("p-pron", first, f'nothing says who "{tokens[first]}" is')
        lost = [need for need in self.broken_grammar if need.rule not in _MINOR_RULES and need.needed > need.word]
        if lost:
            yield Error("info-miss", lost[0].word, f'"{tokens[lost[0].word]}" has lost "{tokens[lost[0].needed]}"')
        elif coverage < LOW_COVERAGE:
            yield Error("info-miss", self.kept[-1], f"it keeps {coverage:.0%} of the content")
        changes = broken(truth_needs(sentence), self.mask) + self._changed_roles()
        if changes := [need for need in changes if is_readable or need.rule in _CLEAR_EVEN_IF_GARBLED]:
            word, needed, rule, _ = min(changes, key=lambda need: (need.word, need.needed, need.rule.name))
            yield Error("mean-change", word, f'{rule.label}: "{tokens[word]}" has lost "{tokens[needed]}"')

    def _changed_roles(self) -> list[Need]:
        """A verb that has lost its subject, and now follows some other noun."""
        sentence = self.sentence
        nouns = [index for index in self.kept if sentence.tags[index].startswith("NN")]
        return [
            need
            for need in self.broken_grammar
            if need.rule is Rule.SUBJECT and sentence.tags[need.needed].startswith("NN")
            if any(noun < need.word and sentence.deps[noun] in ("pobj", "dobj", "poss") for noun in nouns)
        ]

    def _verbs(self) -> list[int]:
        return [index for index in self.kept if is_verb(self.sentence, index)]

    def _has_lost_noun_before(self, index: int) -> bool:
        return any(self.sentence.tags[before].startswith("NN") for before in range(index))

    def _is_empty_it(self, index: int) -> bool:
        """As in "It is hard to say"."""
        sentence, verb = self.sentence, self.sentence.heads[index]
        if sentence.words[index] != "it" or verb == NO_HEAD:
            return False
        return all(dependents(sentence, verb, deps) for deps in ({"acomp", "attr"}, {"ccomp", "xcomp"}))
