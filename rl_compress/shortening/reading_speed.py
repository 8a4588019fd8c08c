"""Shortening the cues that are too fast to read, by as little as it takes."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, product

from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.pruning import as_bits, as_mask
from rl_compress.decoding.review import Decoded, confidence_of
from rl_compress.decoding.scored_record import ScoredRecord, Squeeze
from rl_compress.documents.layout import Block
from rl_compress.documents.subtitles import MOST_LINES, visible
from rl_compress.english.rules.gather import Family, needs_of
from rl_compress.english.rules.needs import broken
from rl_compress.shortening.draft import Draft, Prose
from rl_compress.shortening.options import Options
from rl_compress.text.holds import tokens_in
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.tree import tree_faults

# A cue that stays too fast does less harm than one that says something else.
_LEAST_CONFIDENCE = 0.5
_CHAR_WORTH, _NAT_WORTH = 0.01, 0.05  # in log-confidence
_MOST_NATS_LOST = 11.0  # against leaving it as it is
_CANDIDATES_OF_A_SENTENCE, _MOST_TRIED, _SENTENCES_CUT = 24, 60, 2

# One way to cut a sentence: its worth, the characters that it saves, and where it goes.
_Cut = tuple[float, int, Prose, int, int]


def slow_down(draft: Draft, records: Sequence[ScoredRecord], options: Options) -> None:
    cues, cutter = draft.layout.blocks, _Cutter(draft, records, options)
    rooms = [math.floor((options.max_cps or 0) * (cue.seconds or 0) + 1e-6) for cue in cues]

    def excess(number: int) -> int:
        return len(visible(draft.text_of(cues[number]) or "")) - rooms[number] if 0 <= number < len(cues) else 0

    for number in range(len(cues)):
        # A phrase may run on into a neighbour that is too fast as well, and then it can go from both.
        nearby = range(number - (excess(number - 1) > 0), number + 1 + (excess(number + 1) > 0))
        if excess(number) > 0 and not cutter.shorten(number, range(number, number + 1), rooms[number], excess(number)):
            cutter.shorten(number, nearby, rooms[number], excess(number))
    draft.too_long = {number for number in range(len(cues)) if excess(number) > 0}


class _Cutter:
    def __init__(self, draft: Draft, records: Sequence[ScoredRecord], options: Options) -> None:
        self._draft, self._line_chars = draft, options.max_line_chars
        wanted = options.request.min_confidence
        self._least_confidence = _LEAST_CONFIDENCE if wanted is None else wanted
        self._passages = {prose.number: (prose, record) for prose, record in zip(draft.prose, records, strict=True)}
        for prose, record in self._passages.values():
            self._decide(prose, [(1 << len(tokens)) - 1 for tokens in record.ranges])

    def _decide(self, prose: Prose, selections: Sequence[int]) -> None:
        record = self._passages[prose.number][1]
        mask = record.joined(selections)
        self._draft.decide(prose, Decoded(mask, confidence_of(record.source, record.scores, mask)))

    def _selections(self, prose: Prose) -> list[int]:
        assert prose.decoded
        return [as_bits(prose.decoded.mask[own.start : own.stop]) for own in self._passages[prose.number][1].ranges]

    def shorten(self, number: int, nearby: range, room: int, excess: int) -> bool:
        """Whether it could. Only the `nearby` cues, of which it is one, may change."""
        draft, blocks = self._draft, self._draft.layout.blocks
        cue, touched = blocks[number], blocks[nearby.start : nearby.stop]
        neighbours = [*blocks[max(0, nearby.start - 1) : nearby.start], *blocks[nearby.stop : nearby.stop + 1]]
        around, old = (list(map(draft.text_of, each)) for each in (neighbours, touched))
        longest = sorted(self._cuts(cue, touched), key=len, reverse=True)[:_SENTENCES_CUT]
        enough = [cuts for cuts in product(*longest) if sum(cut[1] for cut in cuts) >= excess - 2]  # commas go too
        for cuts in sorted(enough, key=lambda cuts: -sum(cut[0] for cut in cuts))[:_MOST_TRIED]:
            before = [(prose, self._selections(prose)) for _, _, prose, _, _ in cuts]
            for _, _, prose, index, selection in cuts:
                selections = self._selections(prose)
                self._decide(prose, [*selections[:index], selection, *selections[index + 1 :]])
            changed = (each for each, text in zip(touched, old, strict=True) if draft.text_of(each) != text)
            is_tidy = all(self._fits(each, math.inf) for each in changed)
            if is_tidy and self._fits(cue, room) and list(map(draft.text_of, neighbours)) == around:
                return True
            for prose, selections in before:
                self._decide(prose, selections)
        return False

    def _fits(self, cue: Block, room: float) -> bool:
        shown = visible(self._draft.text_of(cue) or "")
        lines = shown.split("\n")
        is_tidy = len(lines) <= MOST_LINES and max(map(len, lines)) <= self._line_chars
        return is_tidy and len(shown) <= room and any(map(str.isalnum, shown))

    def _cuts(self, cue: Block, touched: Sequence[Block]) -> Iterator[list[_Cut]]:
        """For each sentence with words in the cue. Only those words count as saved."""
        for prose, record in filter(None, map(self._passages.get, cue.passages)):
            inside, near = self._tokens_of(prose, [cue]), self._tokens_of(prose, touched)
            costs = record.word_costs(in_chars=True)
            for index, (tokens, sentence) in enumerate(record.sentences):
                if inside.start < tokens.stop and tokens.start < inside.stop:
                    free = range(near.start - tokens.start, near.stop - tokens.start)
                    yield list(
                        self._cuts_of(sentence, prose, index, free, [costs[at] * (at in inside) for at in tokens])
                    )

    def _tokens_of(self, prose: Prose, cues: Sequence[Block]) -> range:
        lines = [line for cue in cues for passage, line in cue.lines if passage == prose.number]
        span = self._draft.layout.passages[prose.number].span_of(range(lines[0], lines[-1] + 1))
        return tokens_in(prose.sentence, span)

    def _cuts_of(
        self, sentence: ChainSentence, prose: Prose, index: int, free: range, costs: Sequence[int]
    ) -> Iterator[_Cut]:
        now = self._selections(prose)[index]
        yield 0.0, 0, prose, index, now
        full = sum(costs[token] for token in sentence.scores.words if now >> token & 1)
        source, punctuator = sentence.sentence, Punctuator(sentence.sentence)
        needs = [need for need in needs_of(source, sentence.lists, [Family.GRAMMAR]) if not need.soft]

        def faults(selection: int) -> int:
            mask = punctuator(as_mask(selection, len(costs)))
            return len(broken(needs, mask)) + tree_faults(source, mask).count if source.is_parsed else 0

        faults_now = faults(now)
        frontier = sentence.only_within(free, as_mask(now, len(costs))).frontier(Squeeze.HEADLINE, costs)
        least_gain = frontier.get(full, (-math.inf, 0))[0] - _MOST_NATS_LOST
        ranked = sorted(frontier.items(), key=lambda each: -each[1][0])
        for cost, (gain, selection) in islice(ranked, _CANDIDATES_OF_A_SENTENCE):
            confidence = sentence.confidence(selection)
            # So narrow a cut is far from what the policy would choose, where its confidence alone is too trusting.
            is_sound = cost < full and gain >= least_gain and faults(selection) <= faults_now
            if is_sound and (confidence is None or confidence >= self._least_confidence):
                worth = gain * _NAT_WORTH + (0.0 if confidence is None else math.log(confidence + 1e-9))
                yield worth - _CHAR_WORTH * (full - cost), full - cost, prose, index, selection
