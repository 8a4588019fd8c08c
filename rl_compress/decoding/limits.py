"""Decoding under a limit on words or characters."""

import math
from collections.abc import Iterator
from dataclasses import replace

from rl_compress.decoding.pruning import Frontier, as_bits, combine
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord, Squeeze, ranked
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask

# A limit is shared exactly among about this many tokens. A longer record gets it in proportion, block by block.
BLOCK_TOKENS = 200
_CHARS_PER_WORD = 6
_KEEP_SENTENCE = 1e4  # so that a whole sentence goes only when nothing else fits


def within_limit(record: ScoredRecord, request: Request) -> Mask:
    """Where nothing fits, the result is the shortest selection that obeys the rules."""
    blocks = record.source.blocks(BLOCK_TOKENS)
    return _fit_whole(record, request) if len(blocks) == 1 else _fit_by_block(record, request, blocks)


def _fit_whole(record: ScoredRecord, request: Request) -> Mask:
    for squeeze in record.kind.squeezes:
        for mask in _candidates(record, request, squeeze):
            if request.fits(record.source, mask):
                return mask
            if squeeze == Squeeze.HEADLINE and request.fits(record.source, headline := record.as_headline(mask)):
                return headline
    return _shortest(record, request)


def _candidates(record: ScoredRecord, request: Request, squeeze: Squeeze) -> Iterator[Mask]:
    """Best first, by the tighter limit and then by the other. A cost leaves out punctuation, so some will not fit."""
    text = rebuild(record.source, [True] * len(record.source)).text
    chars_are_tighter = replace(request, max_words=None).room(text) <= replace(request, max_chars=None).room(text)
    for in_chars in (chars_are_tighter, not chars_are_tighter):
        limit = request.max_chars if in_chars else request.max_words
        if limit is None:
            continue
        pull = record.kind.room_pull / (_CHARS_PER_WORD if in_chars else 1)
        max_cost = limit + in_chars  # the first word has no space before it
        costs = _costs(record, in_chars)
        if len(record.sentences) == 1:
            selections = record.sentences[0][1].best_first(squeeze, costs, max_cost, pull)
        else:
            selections = ranked(_frontier(record, squeeze, costs, max_cost, request.split), pull)
        yield from map(record.punctuated, selections)


def _frontier(record: ScoredRecord, squeeze: Squeeze, costs: list[int], max_cost: int, split: bool) -> Frontier:
    """Of all the record's sentences together."""
    total: Frontier = {0: (0.0, 0)}
    bonus = _KEEP_SENTENCE if split else 0.0
    for tokens, sentence in record.sentences:
        own = sentence.frontier(squeeze, costs[tokens.start : tokens.stop], max_cost)
        placed = {cost: (gain + bonus, words << tokens.start) for cost, (gain, words) in own.items()}
        may_go = not sentence.forced and (squeeze == Squeeze.HEADLINE or not split)
        total = combine(total, placed, may_go, max_cost, pareto=False)
    return {cost: (gain, words) for cost, (gain, words) in total.items() if words}


def _shortest(record: ScoredRecord, request: Request) -> Mask:
    """Of the sentences with phrases to keep or, where there are none, of the one that can be made shortest."""
    costs = _costs(record, in_chars=request.max_words is None)
    with_phrases = [(tokens, sentence) for tokens, sentence in record.sentences if sentence.forced]
    choices = []
    for tokens, sentence in with_phrases or record.sentences:
        cost, words = sentence.shortest(costs[tokens.start : tokens.stop])
        choices.append((cost, words << tokens.start))
    return record.punctuated(sum(words for _, words in choices) if with_phrases else min(choices)[1])


def _costs(record: ScoredRecord, in_chars: bool) -> list[int]:
    """What each word adds to the final text, with the space before it."""
    source, is_word = record.source, record.punctuator.is_word
    has_space = (not (source.is_glued(i) and (is_word[i - 1] or source.is_glued(i - 1))) for i in range(len(source)))
    sizes = (len(token) if in_chars else token.count(" ") for token in source.tokens)
    return [space + size for space, size in zip(has_space, sizes, strict=True)]


def _fit_by_block(record: ScoredRecord, request: Request, blocks: list[range]) -> Mask:
    """Each block gets its share of what is left. Blocks with phrases to keep go first, as they may need more."""
    words_left, chars_left = request.max_words or math.inf, request.max_chars or math.inf
    tokens_left = len(record.source)
    needed: list[int] = []  # the selections of the blocks with phrases to keep
    optional: list[int] = []
    for block in sorted(blocks, key=record.forced.isdisjoint):
        part, share = record.part(block), len(block) / tokens_left
        tokens_left -= len(block)
        words, chars = (None if math.isinf(left) else max(1, int(left * share)) for left in (words_left, chars_left))
        mask = _fit_whole(part, replace(request, max_words=words, max_chars=chars))
        text = rebuild(part.source, mask).text
        if part.forced or (len(text.split()) <= words_left and len(text) <= chars_left):
            words_left, chars_left = words_left - len(text.split()), chars_left - len(text) - 1
            (needed if part.forced else optional).append(as_bits(mask) << block.start)
    # Line breaks and quotes that span blocks were not counted, so blocks go from the end until the text fits.
    for count in reversed(range(0 if needed else 1, len(optional) + 1)):
        mask = record.punctuated(sum(needed + optional[:count]))
        if request.fits(record.source, mask):
            return mask
    return _shortest(record, request)
