"""`--decoder chain`: the likeliest selection of words that obeys the hard rules, the phrases to keep and the length."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from rl_compress.data.streaming import chunks
from rl_compress.decoding.calibration import ByLength, Calibration
from rl_compress.decoding.chain import ChainSearch, prepare_together
from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.limits import measures, within_limit
from rl_compress.decoding.path_tables import Problem
from rl_compress.decoding.pruning import as_mask
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded, reviewed
from rl_compress.decoding.scored_record import Demands, ScoredRecord
from rl_compress.decoding.steps import Steps, with_own_parse
from rl_compress.english.word_lists import WordLists
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Mask, Sentence

_RECORDS_AT_ONCE = 256


def decode_chains(
    records: Iterable[ScoredRecord[ChainSentence]], request: Request, calibration: Calibration
) -> Iterator[Decoded]:
    for batch in chunks(records, _RECORDS_AT_ONCE):
        asked = [(record, request.for_record(record.source)) for record in batch]
        prepare_together([problem for record, own in asked for problem in _first_problems(record, own)])
        yield from (reviewed(record, _best_mask(record, own, calibration), request) for record, own in asked)


def _first_problems(record: ScoredRecord[ChainSentence], request: Request) -> Iterator[tuple[ChainSearch, Problem]]:
    """Those with which `_best_mask` will begin, where that is plain to see."""
    if request.ratio or not request.has_limit:
        for tokens, sentence in record.sentences:
            yield from sentence.first_problems([1] * len(tokens) if request.ratio else None)
    elif len(record.sentences) == 1 and not request.max_tokens:
        in_chars, max_cost = next(measures(record, request))
        yield from record.sentences[0][1].first_problems(record.word_costs(in_chars), max_cost)


def _best_mask(record: ScoredRecord[ChainSentence], request: Request, calibration: Calibration) -> Mask:
    if request.ratio is not None:
        selections = (each.at_ratio(request.ratio, calibration) << tokens.start for tokens, each in record.sentences)
        mask = record.punctuated(sum(selections))
        return mask if request.fits(record.source, mask) else within_limit(record, request)
    if request.has_limit:
        return within_limit(record, request)
    return record.punctuated(sum(sentence.best() << tokens.start for tokens, sentence in record.sentences))


def calibrate(sentences: Sequence[Sentence], steps: Sequence[Steps], lists: WordLists) -> Calibration:
    """So that the outputs for these sentences keep, on average, the share of tokens that is asked for."""
    lengths = []
    for source, own in zip(sentences, steps, strict=True):
        sentence = with_own_parse(source, [own])
        punctuator = Punctuator(sentence)
        scores, shares = np.full(len(own.words) + 1, -np.inf), np.zeros(len(own.words) + 1)
        for path, words in ChainSentence(sentence, own, Demands(), lists).by_length():
            scores[path.cost], shares[path.cost] = path.score, np.mean(punctuator(as_mask(words, len(sentence))))
        lengths.append(ByLength(scores, shares))
    return Calibration.fit(lengths)
