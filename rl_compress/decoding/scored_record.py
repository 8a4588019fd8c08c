"""A record ready for decoding: its sentences under their guards, with the policy's gains."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rl_compress.decoding.guarded_tree import GuardedSentence, Style
from rl_compress.decoding.pruning import Frontier, as_mask, best_subtrees
from rl_compress.english.word_lists import WordLists
from rl_compress.text.phrases import phrase_tokens
from rl_compress.text.punctuation import QUOTES, Punctuator
from rl_compress.text.sentence import Mask, Sentence


@dataclass(frozen=True)
class ScoredSentence:
    """One sentence of a record. Its selections count tokens from `start`."""

    start: int
    guarded: GuardedSentence
    gains: Sequence[float]

    def __len__(self) -> int:
        return len(self.gains)

    def frontier(
        self, style: Style, costs: Sequence[int], max_cost: float = math.inf, pareto: bool = False
    ) -> Frontier:
        """`costs` are for the tokens of the whole record."""
        own_costs = costs[self.start : self.start + len(self)]
        return best_subtrees(self.guarded.tree(style), self.gains, own_costs, max_cost, pareto)


class ScoredRecord:
    """`gains` says for each token how much better it is kept than deleted, in logits."""

    def __init__(self, source: Sentence, gains: Sequence[float], keep: Sequence[str], lists: WordLists) -> None:
        self.source, self._gains, self._keep, self._lists = source, gains, keep, lists
        self.forced = phrase_tokens(source, keep)
        self.punctuator = Punctuator(source)

    @cached_property
    def sentences(self) -> list[ScoredSentence]:
        """On demand, as a long record under a limit is decoded through its parts."""
        return [self._scored(tokens) for tokens in self.source.tree_ranges()]

    def _scored(self, tokens: range) -> ScoredSentence:
        forced = [index - tokens.start for index in tokens if index in self.forced]
        guarded = GuardedSentence(self.source.part(tokens), forced, self._lists)
        return ScoredSentence(tokens.start, guarded, self._gains[tokens.start : tokens.stop])

    def part(self, tokens: range) -> "ScoredRecord":
        """Whole sentences of this record."""
        return ScoredRecord(self.source.part(tokens), self._gains[tokens.start : tokens.stop], self._keep, self._lists)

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
