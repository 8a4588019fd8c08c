"""How much each passage, sentence and word bears on a question."""

from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from rl_compress.console import notice
from rl_compress.decoding.budget import Bearing
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.english.questions import overlaps, token_shares
from rl_compress.text.sentence import Sentence

# A sentence's logit is the sum of these multiples: of the reranker's logit, and of the share of the question's terms.
_RERANKED, _OVERLAP = 0.4, 2.5
_OF_ITS_PASSAGE = 0.5
# An answer often lies in the sentence after the one that names its subject.
_PASSED_ON = 0.05
# With no length given, a sentence stays if it is this likely beside the likeliest, and keeps about this share.
_WORTH_KEEPING, _SHARE_KEPT = 0.05, 0.85


class Relevance:
    @cached_property
    def _reranker(self) -> Callable[[str, Sequence[str]], np.ndarray] | None:
        from rl_compress.lm.hub import ModelUnavailable
        from rl_compress.lm.reranker import Reranker

        try:
            return Reranker()
        except ModelUnavailable as error:
            notice(f"Matching the query by its words alone: {error}")
            return None

    def _logits(self, question: str, texts: Sequence[str]) -> np.ndarray:
        if len(texts) == 1:
            return np.zeros(1)
        by_words = _OVERLAP * overlaps(question, texts)
        return by_words + _RERANKED * self._reranker(question, texts) if self._reranker else 3 * by_words

    def __call__(self, question: str, passages: Sequence[Sentence]) -> list[list[Bearing]]:
        parts = [passage.parts() for passage in passages]
        sentences = [sentence for own in parts for sentence in own]
        logits = self._logits(question, [each.text[each.spans[0][0] : each.spans[-1][1]] for each in sentences])
        of_passages = self._logits(question, [passage.text for passage in passages])
        logits += _OF_ITS_PASSAGE * np.repeat(of_passages, list(map(len, parts)))
        chances = np.exp(logits - logits.max())
        chances[1:] += _PASSED_ON * chances[:-1]
        bearings = map(Bearing, chances / chances.sum(), (token_shares(question, each) for each in sentences))
        return [list(islice(bearings, len(own))) for own in parts]


def words_worth_keeping(records: Sequence[ScoredRecord], bearings: Sequence[Sequence[Bearing]]) -> int:
    pairs = [pair for each, own in zip(records, bearings, strict=True) for pair in zip(each.ranges, own, strict=True)]
    least = _WORTH_KEEPING * max(bearing.sentence for _, bearing in pairs)
    return max(1, round(_SHARE_KEPT * sum(len(tokens) for tokens, bearing in pairs if bearing.sentence >= least)))
