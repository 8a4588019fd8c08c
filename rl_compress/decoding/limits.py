"""Decoding under a limit on words or characters."""

from collections.abc import Iterator

from rl_compress.decoding.budget import Budget
from rl_compress.decoding.pruning import Frontier, combine
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord, Squeeze, ranked
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask

# A limit is shared exactly among at most this many tokens, and greedily among more.
_SHARED_EXACTLY = 200
_CHARS_PER_WORD = 6
_KEEP_SENTENCE = 1e4  # so that a whole sentence goes only when nothing else fits


def within_limit(record: ScoredRecord, request: Request) -> Mask:
    """Where nothing fits, the result is the shortest selection that obeys the rules."""
    if request.max_tokens or (len(record.source) > _SHARED_EXACTLY and len(record.ranges) > 1):
        budget = Budget([record], [False], request)
        return budget.spend(lambda masks: request.load(rebuild(record.source, masks[0]).text))[0]
    for squeeze in record.kind.squeezes:
        for mask in _candidates(record, request, squeeze):
            if request.fits(record.source, mask):
                return mask
            if squeeze == Squeeze.HEADLINE and request.fits(record.source, headline := record.as_headline(mask)):
                return headline
    return _shortest(record, request)


def measures(record: ScoredRecord, request: Request) -> Iterator[tuple[bool, int]]:
    """For each limit, whether it is in characters, and the highest cost. The tighter one comes first."""
    words, chars, text = request.max_words, request.max_chars, record.source.text.strip()
    found = [(True, chars + 1)] if chars else []  # the first word has no space before it
    found += [(False, words)] if words else []
    return reversed(found) if words and chars and len(text.split()) / words > len(text) / chars else iter(found)


def _candidates(record: ScoredRecord, request: Request, squeeze: Squeeze) -> Iterator[Mask]:
    """Best first, by each limit in turn. A cost leaves out punctuation, so some will not fit."""
    for in_chars, max_cost in measures(record, request):
        pull, costs = record.kind.room_pull / (_CHARS_PER_WORD if in_chars else 1), record.word_costs(in_chars)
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
        may_go = sentence.may_go and (squeeze == Squeeze.HEADLINE or not split)
        total = combine(total, placed, may_go, max_cost, pareto=False)
    return {cost: (gain, words) for cost, (gain, words) in total.items() if words}


def _shortest(record: ScoredRecord, request: Request) -> Mask:
    """Of the sentences that must stay or, where there are none, of the one that can be made shortest."""
    costs = record.word_costs(in_chars=request.max_words is None)
    staying = [(tokens, sentence) for tokens, sentence in record.sentences if not sentence.may_go]
    choices = []
    for tokens, sentence in staying or record.sentences:
        cost, words = sentence.shortest(costs[tokens.start : tokens.stop])
        choices.append((cost, words << tokens.start))
    return record.punctuated(sum(words for _, words in choices) if staying else min(choices)[1])
