"""`--decoder tree`: the best-scoring selection of words that obeys the rules, the phrases to keep and the length."""

from collections.abc import Sequence

from rl_compress.decoding.guarded_tree import GuardedSentence
from rl_compress.decoding.limits import within_limit
from rl_compress.decoding.pruning import Frontier, as_mask
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord, Squeeze
from rl_compress.english.word_lists import WordLists
from rl_compress.text.holds import NO_HOLDS, Holds
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Mask, Sentence

# With no length asked for, `Squeeze.PLAIN` is used where the policy prefers its result by this many logits.
PLAIN_COST = 6.0
# Missing the ratio by d tokens costs this many logits times d squared: near misses are cheap, far ones are not.
RATIO_PULL = 4.0
_NEAR_TOKENS = 3
# Some sentences cannot get down to the ratio, so all aim a little lower: more so where it is low, and many cannot.
_LOW_RATIO, _UNDERSHOOT_IF_LOW, _UNDERSHOOT = 0.5, 0.025, 0.012


def tree_record(
    source: Sentence, gains: Sequence[float], keep: Sequence[str], lists: WordLists, holds: Holds = NO_HOLDS
) -> ScoredRecord[GuardedSentence]:
    """`gains` says for each token how much better it is kept than deleted, in logits."""
    by_sentence = [gains[tokens.start : tokens.stop] for tokens in source.tree_ranges()]
    return ScoredRecord(GuardedSentence, source, by_sentence, keep, lists, holds)


def decode_tree(record: ScoredRecord[GuardedSentence], request: Request) -> Mask:
    request = request.for_record(record.source)
    if request.ratio is not None:
        mask = _at_ratio(record, request.ratio)
        return mask if request.fits(record.source, mask) else within_limit(record, request)
    return within_limit(record, request) if request.has_limit else _at_any_length(record, request.split)


def _at_any_length(record: ScoredRecord[GuardedSentence], split: bool) -> Mask:
    choices = [_best_choice(sentence) for _, sentence in record.sentences]
    highest = max(gain for gain, _ in choices)
    kept = 0
    for (tokens, sentence), (gain, words) in zip(record.sentences, choices, strict=True):
        if split or not sentence.may_go or gain > 0 or gain == highest:
            kept |= words << tokens.start
    return record.punctuated(kept)


def _best_choice(sentence: GuardedSentence) -> tuple[float, int]:
    free = [0] * len(sentence.sentence)
    gain, words = sentence.frontier(Squeeze.FULL, free)[0]
    without_guards = sum(max(0.0, sentence.scores[index]) for index in sentence.nodes)
    if gain >= without_guards - PLAIN_COST:  # so `Squeeze.PLAIN` cannot win
        return gain, words
    plain_gain, plain_words = sentence.frontier(Squeeze.PLAIN, free)[0]
    return max((gain, words), (plain_gain - PLAIN_COST, plain_words))


def _at_ratio(record: ScoredRecord[GuardedSentence], ratio: float) -> Mask:
    is_one_sentence = len(record.sentences) == 1
    aim = ratio - (_UNDERSHOOT_IF_LOW if ratio < _LOW_RATIO else _UNDERSHOOT)
    kept = 0
    for tokens, sentence in record.sentences:
        for squeeze in Squeeze:
            frontier = sentence.frontier(squeeze, [1] * len(tokens))
            if min(frontier) + 1 <= ratio * len(tokens) + 0.5:  # with its closing stop
                break
        punctuator = record.punctuator if is_one_sentence else Punctuator(sentence.sentence)
        kept |= _best_near(frontier, aim * len(tokens), punctuator) << tokens.start
    mask = record.punctuated(kept)
    is_still_long = sum(mask) > ratio * len(mask) + 0.5
    return record.as_headline(mask) if is_one_sentence and squeeze == Squeeze.HEADLINE and is_still_long else mask


def _best_near(frontier: Frontier, target: float, punctuator: Punctuator) -> int:
    """`frontier` counts words. `target` counts punctuation too, which is known only once the words are chosen."""
    size = len(punctuator.sentence)
    marks = size - max(frontier)
    near = [count for count in frontier if target - marks - _NEAR_TOKENS <= count <= target + _NEAR_TOKENS]

    def value(count: int) -> float:
        gain, words = frontier[count]
        return gain - RATIO_PULL * (sum(punctuator(as_mask(words, size))) - target) ** 2

    return frontier[max(near or [min(frontier, key=lambda count: abs(count - target))], key=value)][1]
