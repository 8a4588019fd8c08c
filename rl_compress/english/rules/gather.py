"""The one place where the rules are gathered."""

from collections.abc import Iterable
from enum import Enum

from rl_compress.english.rules.grammar import grammar_needs
from rl_compress.english.rules.leads import claim_needs
from rl_compress.english.rules.meaning import meaning_needs
from rl_compress.english.rules.needs import Need
from rl_compress.english.rules.promises import completions, promise_needs
from rl_compress.english.rules.provisos import proviso_needs
from rl_compress.english.rules.spans import span_needs
from rl_compress.english.rules.wholes import whole_needs
from rl_compress.english.rules.word_order import word_order_needs
from rl_compress.english.word_lists import WordLists
from rl_compress.text.sentence import NO_HEAD, Sentence


class Family(Enum):
    GRAMMAR = 1
    WHOLES = 2
    MEANING = 3
    CLAIMS = 4  # what a pruned tree meets by its shape, spelled out for any mask
    # The rest are for the chain decoder.
    PROMISES = 5
    PROVISOS = 6
    SPANS = 7


_FINDERS = {
    Family.GRAMMAR: grammar_needs,
    Family.WHOLES: whole_needs,
    Family.MEANING: meaning_needs,
    Family.CLAIMS: claim_needs,
    Family.PROMISES: promise_needs,
    Family.PROVISOS: proviso_needs,
    Family.SPANS: span_needs,
}


def needs_of(sentence: Sentence, lists: WordLists, families: Iterable[Family] = Family) -> list[Need]:
    found = (need for family in families for need in _FINDERS[family](sentence, lists))
    return [need for need in found if NO_HEAD not in (need.word, need.needed)]  # a parse may put any word at the root


def hard_needs(sentence: Sentence, lists: WordLists) -> list[Need]:
    if not sentence.is_parsed:
        return list(word_order_needs(sentence, lists))
    found = needs_of(sentence, lists, (family for family in Family if family not in (Family.GRAMMAR, Family.CLAIMS)))
    hard = [need for need in found if need.rule.is_hard and not need.soft]
    return list(completions(sentence, hard))
