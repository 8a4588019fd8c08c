"""`--decoder tree`: the best-scoring selection of words that obeys the guards, the phrases to keep and the length."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rl_compress.policies.guarded_tree import GuardedSentence, Style
from rl_compress.policies.pruning import Frontier, as_mask, best_subtrees, combine
from rl_compress.policies.request import Request
from rl_compress.text.guards.word_lists import WordLists
from rl_compress.text.phrases import phrase_tokens
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask, Sentence

# Missing the ratio by d tokens costs this many logits times d squared: near misses are cheap, far ones are not.
RATIO_PULL = 4.0
# With no length asked for, the plain style is used where the policy prefers its result by this many logits.
PLAIN_COST = 6.0
# Under a limit, each word's worth of room that is left unused costs this many logits.
ROOM_PULL = 2.0
# A limit is shared exactly among about this many tokens. A longer record gets it in proportion, block by block.
BLOCK_TOKENS = 200
_CHARS_PER_WORD = 6
# Some sentences cannot get down to the ratio, so all aim a little lower: more so where it is low, and many cannot.
_LOW_RATIO, _UNDERSHOOT_IF_LOW, _UNDERSHOOT = 0.5, 0.025, 0.012
_KEEP_SENTENCE = 1e4  # so that a whole sentence goes only when nothing else fits


def decode_tree(record: Sentence, gains: Sequence[float], request: Request, lists: WordLists) -> Mask:
    """`gains` says for each token how much better it is kept than deleted, in logits.

    Where nothing fits a limit, the result is the shortest selection that obeys the guards.
    """
    decoder = _Decoder(record, gains, request, lists)
    if request.ratio is not None:
        mask = decoder.at_ratio(request.ratio)
        if request.fits(record, mask):
            return mask
    elif not request.has_limit:
        return decoder.unconstrained()
    blocks = _blocks(record)
    return decoder.within_limit() if len(blocks) == 1 else _within_limit_by_block(decoder, blocks, lists)


class _Decoder:
    def __init__(self, record: Sentence, gains: Sequence[float], request: Request, lists: WordLists) -> None:
        self.record, self.gains, self.request = record, gains, request
        self.forced = phrase_tokens(record, request.keep)
        self.punctuator = Punctuator(record)
        self.parts = [
            (
                tokens,
                GuardedSentence(record.part(tokens), [i - tokens.start for i in tokens if i in self.forced], lists),
            )
            for tokens in record.tree_ranges()
        ]

    def finished(self, nodes: int) -> Mask:
        mask = self.punctuator(as_mask(nodes, len(self.record)), self.forced)
        return mask if any(mask) else [True] * len(mask)

    def _frontier(
        self,
        tokens: range,
        part: GuardedSentence,
        costs: Sequence[int],
        style: Style,
        max_cost: float = math.inf,
        pareto: bool = False,
    ) -> Frontier:
        cut = slice(tokens.start, tokens.stop)
        return best_subtrees(part.tree(style), self.gains[cut], costs[cut], max_cost, pareto)

    def unconstrained(self) -> Mask:
        free = [0] * len(self.record)
        choices = []
        for tokens, part in self.parts:
            gain, chosen = self._frontier(tokens, part, free, Style.FULL)[0]
            if gain < sum(value for value in self.gains[tokens.start : tokens.stop] if value > 0) - PLAIN_COST:
                plain_gain, plain = self._frontier(tokens, part, free, Style.PLAIN)[0]
                gain, chosen = max((gain, chosen), (plain_gain - PLAIN_COST, plain))
            choices.append((gain, chosen))
        best = max(gain for gain, _ in choices)
        nodes = 0
        for (tokens, part), (gain, chosen) in zip(self.parts, choices, strict=True):
            if self.request.split or part.forced or gain > 0 or gain == best:
                nodes |= chosen << tokens.start
        return self.finished(nodes)

    def at_ratio(self, ratio: float) -> Mask:
        nodes, ones = 0, [1] * len(self.record)
        for tokens, part in self.parts:
            size, target = len(tokens), ratio * len(tokens)
            for style in Style:
                frontier = self._frontier(tokens, part, ones, style)
                if min(frontier) + 1 <= target + 0.5:  # with its closing stop
                    break
            target -= size * (_UNDERSHOOT_IF_LOW if ratio < _LOW_RATIO else _UNDERSHOOT)
            # Punctuation counts towards the ratio, but is known only once the words are chosen.
            punctuator = self.punctuator if len(self.parts) == 1 else Punctuator(part.sentence)
            marks = size - max(frontier)
            near = [words for words in frontier if target - marks - 3 <= words <= target + 3]
            values = {}
            for words in near or [min(frontier, key=lambda words: abs(words - target))]:
                gain, chosen = frontier[words]
                values[chosen] = gain - RATIO_PULL * (sum(punctuator(as_mask(chosen, size))) - target) ** 2
            nodes |= max(values, key=values.__getitem__) << tokens.start
        mask = self.finished(nodes)
        return (
            self._bare(mask)
            if len(self.parts) == 1 and sum(mask) > ratio * len(mask) + 0.5 and style == Style.HEADLINE
            else mask
        )

    def within_limit(self) -> Mask:
        for style in Style:
            for mask in self._candidates(style):
                if self.request.fits(self.record, mask):
                    return mask
                if style == Style.HEADLINE and self.request.fits(self.record, bare := self._bare(mask)):
                    return bare
        return self.shortest()

    def _bare(self, mask: Mask) -> Mask:
        """Without the closing stop and the quotation marks."""
        words, last = self.record.words, max(index for index, keep in enumerate(mask) if keep)
        spare = {index for pair in self.punctuator.pairs for index in pair if words[index] in ('"', "'")}
        spare |= {last - (last in spare)} if words[last - (last in spare)] == "." else set()
        bare = [keep and (index in self.forced or index not in spare) for index, keep in enumerate(mask)]
        return bare if any(bare) else mask

    def _candidates(self, style: Style) -> Iterator[Mask]:
        """Best first. A cost leaves out punctuation, so the caller checks each against the final text."""
        request, text = self.request, rebuild(self.record, [True] * len(self.record)).text
        by_chars = replace(request, max_words=None).room(text) <= replace(request, max_chars=None).room(text)
        for in_chars in (by_chars, not by_chars):
            limit = request.max_chars if in_chars else request.max_words
            if limit is None:
                continue
            pull = ROOM_PULL / (_CHARS_PER_WORD if in_chars else 1)
            frontier = self._whole_record(in_chars, style, limit + in_chars)  # the first word has no space before it
            for cost in sorted(frontier, key=lambda cost: -frontier[cost][0] - pull * cost):
                yield self.finished(frontier[cost][1])

    def _whole_record(self, in_chars: bool, style: Style, max_cost: int) -> Frontier:
        costs = self._costs(in_chars)
        total: Frontier = {0: (0.0, 0)}
        for tokens, part in self.parts:
            frontier = self._frontier(tokens, part, costs, style, max_cost=max_cost)
            bonus = _KEEP_SENTENCE * self.request.split
            placed = {cost: (gain + bonus, nodes << tokens.start) for cost, (gain, nodes) in frontier.items()}
            may_go = not part.forced and (style == Style.HEADLINE or not self.request.split)
            total = combine(total, placed, may_go, max_cost, pareto=False)
        return {cost: choice for cost, choice in total.items() if choice[1]}

    def shortest(self) -> Mask:
        """Of the sentences with phrases to keep or, where there are none, of the one that can be made shortest."""
        costs = self._costs(in_chars=self.request.max_words is None)
        choices = []
        for tokens, part in self.parts:
            frontier = self._frontier(tokens, part, costs, style=Style.HEADLINE, pareto=True)
            choices.append((min(frontier), frontier[min(frontier)][1] << tokens.start, bool(part.forced)))
        return self.finished(sum(nodes for _, nodes, forced in choices if forced) or min(choices)[1])

    def _costs(self, in_chars: bool) -> list[int]:
        """What each word adds to the final text, with the space before it."""
        record, is_word = self.record, self.punctuator.is_word
        spaces = [
            int(not (record.is_glued(i) and (is_word[i - 1] or record.is_glued(i - 1)))) for i in range(len(record))
        ]
        return [space + len(token) * in_chars for space, token in zip(spaces, record.tokens, strict=True)]


def _blocks(record: Sentence) -> list[range]:
    blocks: list[range] = []
    for tokens in record.tree_ranges():
        if blocks and tokens.stop - blocks[-1].start <= BLOCK_TOKENS:
            blocks[-1] = range(blocks[-1].start, tokens.stop)
        else:
            blocks.append(tokens)
    return blocks


def _within_limit_by_block(whole: _Decoder, blocks: Sequence[range], lists: WordLists) -> Mask:
    """Each block gets its share of what is left. Blocks with phrases to keep go first, as they may need more."""
    record, request = whole.record, whole.request
    words, chars = request.max_words or math.inf, request.max_chars or math.inf
    tokens_left, chosen = len(record), []
    for block in sorted(blocks, key=lambda block: whole.forced.isdisjoint(block)):
        part, share = record.part(block), len(block) / tokens_left
        tokens_left -= len(block)
        limits = [None if math.isinf(left) else max(1, int(left * share)) for left in (words, chars)]
        allowed = replace(request, max_words=limits[0], max_chars=limits[1])
        decoder = _Decoder(part, whole.gains[block.start : block.stop], allowed, lists)
        mask = decoder.within_limit()
        text = rebuild(part, mask).text
        if decoder.forced or (len(text.split()) <= words and len(text) <= chars):
            words, chars = words - len(text.split()), chars - len(text) - 1
            chosen.append((bool(decoder.forced), sum(keep << index for index, keep in zip(block, mask, strict=True))))
    # Line breaks and quotes that span blocks were not counted, so blocks go from the end until the text fits.
    while chosen:
        mask = whole.finished(sum(nodes for _, nodes in chosen))
        if request.fits(record, mask):
            return mask
        if chosen.pop()[0]:
            break
    return whole.shortest()
