"""A record ready for decoding: each of its sentences under its rules, with the policy's scores."""

import math
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from functools import cached_property
from operator import add
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeVar

from rl_compress.decoding.pruning import Frontier, as_mask
from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.needs import Need, whole_phrase
from rl_compress.english.rules.provisos import gives_an_order
from rl_compress.english.word_lists import WordLists
from rl_compress.text.holds import NO_HOLDS, Holds
from rl_compress.text.phrases import phrase_tokens
from rl_compress.text.punctuation import QUOTES, Punctuator
from rl_compress.text.sentence import Mask, Sentence


class Squeeze(Enum):
    """Each gives up more than the one before, and is used only where that one cannot meet the length."""

    FULL = 1
    PLAIN = 2  # without the soft needs, which merely read better
    HEADLINE = 3  # also without articles, some auxiliaries, the closing stop, and the name behind a quoted "he"


class Demands(NamedTuple):
    """What is asked of one sentence besides the rules, by its tokens."""

    forced: Sequence[int] = ()
    wholes: Sequence[Sequence[int]] = ()
    settled: Sequence[int] = ()  # they stay too, but ask for no other word

    @property
    def needs(self) -> list[Need]:
        return [need for whole in self.wholes for need in whole_phrase(whole, Rule.NAME)]


class ScoredSentence:
    """One sentence as a decoder sees it. A selection is the bits of its kept words, and a cost is for each token."""

    squeezes: ClassVar[Sequence[Squeeze]]
    room_pull: ClassVar[float]  # what each word's worth of unused room costs under a limit, in the scores' units

    def __init__(self, sentence: Sentence, scores: Any, demands: Demands, lists: WordLists) -> None:
        self.sentence, self.scores, self.demands, self.lists = sentence, scores, demands, lists

    @property
    def may_go(self) -> bool:
        """Whether a limit may take all of it. To lose an instruction is to change what the text asks for."""
        return not self.demands.forced and not gives_an_order(self.sentence)

    def favouring(self, bonuses: Sequence[float]) -> Self:
        """With these added to the scores for keeping each token."""
        raise NotImplementedError

    def confidence(self, selection: int) -> float | None:
        return None

    def frontier(self, squeeze: Squeeze, costs: Sequence[int], max_cost: float = math.inf) -> Frontier:
        raise NotImplementedError

    def best_first(self, squeeze: Squeeze, costs: Sequence[int], max_cost: int, pull: float) -> Iterator[int]:
        """The frontier's selections, by falling gain plus `pull` times cost."""
        return ranked(self.frontier(squeeze, costs, max_cost), pull)

    def shortest(self, costs: Sequence[int]) -> tuple[int, int]:
        """The cost and the selection."""
        cost, (_, words) = min(self.frontier(self.squeezes[-1], costs).items())
        return cost, words


def ranked(frontier: Frontier, pull: float) -> Iterator[int]:
    return (frontier[cost][1] for cost in sorted(frontier, key=lambda cost: -frontier[cost][0] - pull * cost))


Kind = TypeVar("Kind", bound=ScoredSentence)


class ScoredRecord(Generic[Kind]):
    """`scores` has an entry for each sentence, in the form that `kind` takes."""

    def __init__(
        self,
        kind: type[Kind],
        source: Sentence,
        scores: Sequence[Any],
        keep: Sequence[str],
        lists: WordLists,
        holds: Holds = NO_HOLDS,
    ) -> None:
        self.kind, self.source, self.scores, self._holds, self._lists = kind, source, scores, holds, lists
        self.ranges = source.tree_ranges()
        self.forced = phrase_tokens(source, keep) | holds.forced(source)
        self.punctuator = Punctuator(source)

    @cached_property
    def sentences(self) -> list[tuple[range, Kind]]:
        """Each with its tokens."""
        return [(tokens, self._scored(tokens, own)) for tokens, own in zip(self.ranges, self.scores, strict=True)]

    def _scored(self, tokens: range, scores: Any) -> Kind:
        forced = [index - tokens.start for index in tokens if index in self.forced] if self.forced else []
        sentence = self.source.part(tokens)
        return self.kind(sentence, scores, Demands(forced, list(self._holds.wholes(sentence))), self._lists)

    def word_costs(self, in_chars: bool) -> list[int]:
        """What each word adds to the final text, with the space before it."""
        sizes = map(len, self.source.tokens) if in_chars else (token.count(" ") for token in self.source.tokens)
        return list(map(add, self._spaces, sizes))

    @cached_property
    def _spaces(self) -> list[bool]:
        glued, is_word = self.source.glued, self.punctuator.is_word
        return [not (own and (is_word[index - 1] or glued[index - 1])) for index, own in enumerate(glued)]

    def joined(self, selections: Iterable[int]) -> Mask:
        """From a selection for each sentence. Unlike `punctuated`, it may keep nothing."""
        pairs = zip(self.ranges, selections, strict=True)
        return self.punctuator([keep for tokens, own in pairs for keep in as_mask(own, len(tokens))], self.forced)

    def punctuated(self, words: int) -> Mask:
        """The words whose bits are set, with their punctuation."""
        mask = self.punctuator(as_mask(words, len(self.source)), self.forced)
        return mask if any(mask) else [True] * len(mask)

    def as_headline(self, mask: Mask) -> Mask:
        """Without the closing stop and the quotation marks."""
        words = self.source.words
        spare = {index for pair in self.punctuator.pairs for index in pair if words[index] in QUOTES}
        last = max(index for index, keep in enumerate(mask) if keep)
        stop = last - 1 if last in spare else last
        if words[stop] == ".":
            spare.add(stop)
        bare = [keep and (index in self.forced or index not in spare) for index, keep in enumerate(mask)]
        return bare if any(bare) else mask
