"""Choosing how a batch of texts is shortened."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rl_compress.compression import Compression, left_whole
from rl_compress.data.records import MAX_RECORD_CHARS
from rl_compress.decoding.budget import Budget
from rl_compress.decoding.request import Request
from rl_compress.decoding.review import Decoded, reviewed
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.system import System
from rl_compress.errors import RlcError
from rl_compress.shortening.draft import Draft, Prose
from rl_compress.shortening.options import Options
from rl_compress.shortening.reading_speed import slow_down
from rl_compress.shortening.relevance import Relevance, words_worth_keeping
from rl_compress.text.sentence import Mask
from rl_compress.text.splitter import Splitter

_CHARS_AT_ONCE = 200_000
_GENTLE_STYLE = "light"

Located = tuple[Draft, Prose]


class Shortener:
    def __init__(self, system: System, parser: Splitter) -> None:
        self._system, self._parser, self._relevance = system, parser, Relevance()

    def check(self, options: Options) -> None:
        self._system.check(options.request)
        if options.max_cps and self._system.decoder != "chain":
            raise RlcError("max_cps needs a chain policy and the chain decoder")
        if options.query and self._system.decoder == "threshold":
            raise RlcError("a query needs the chain or the tree decoder")

    def __call__(self, texts: Sequence[str], options: Options) -> list[Compression]:
        results = [_without_compressing(text, options) for text in texts]
        drafts = [Draft(text, options) for text, result in zip(texts, results, strict=True) if result is None]
        finished = iter(self.finished(drafts, options, [result.text for result in results if result]))
        return [result or next(finished) for result in results]

    def finished(self, drafts: Sequence[Draft], options: Options, others: Sequence[str] = ()) -> list[Compression]:
        """The `others` are not compressed, but they count towards a shared limit."""
        for batch in _batches(_prose_of(drafts)):
            for (_, prose), sentence in zip(batch, self._parser.parse([each.text for _, each in batch]), strict=True):
                prose.sentence = sentence
        for draft in drafts:
            draft.prose = [prose for prose in draft.prose if len(prose.sentence)]
        fits = self._shorten(drafts, options, others)
        return [draft.result(options.request, fits) for draft in drafts]

    def _shorten(self, drafts: Sequence[Draft], options: Options, others: Sequence[str]) -> bool | None:
        """Returns whether a shared limit was met."""
        request = options.request
        if options.max_cps:
            style = request.style or (_GENTLE_STYLE if _GENTLE_STYLE in self._system.scorer.styles else None)
            for draft in drafts:
                slow_down(draft, self._scored(_prose_of([draft]), replace(request, style=style), 1.0), options)
            return None
        competes = options.query or options.share_limit
        plain = [] if competes else [draft for draft in drafts if draft.is_plain]
        rest = [draft for draft in drafts if competes or not draft.is_plain]
        self._apart(plain, request)
        if not options.query:
            whole_until_limited = 1.0 if request.has_limit else None
            self._apart(rest, replace(request.without_limits(), ratio=request.ratio or whole_until_limited))
        if options.share_limit:
            self._together(rest, options, others)
            return request.load(*others, *(draft.text() for draft in rest)) <= 1
        for draft in rest:
            self._together([draft], options, ())
        return None

    def _apart(self, drafts: Sequence[Draft], request: Request) -> None:
        for batch in _batches(_prose_of(drafts)):
            sentences, holds = [prose.sentence for _, prose in batch], [prose.holds for _, prose in batch]
            for (draft, prose), decoded in zip(batch, self._system.decode(sentences, request, holds), strict=True):
                # A threshold may keep nothing, and that would lose the passage.
                draft.decide(prose, decoded if any(decoded.mask) else decoded.undone())

    def _together(self, drafts: Sequence[Draft], options: Options, others: Sequence[str]) -> None:
        """All their sentences compete for one limit."""
        request, located = options.request, _prose_of(drafts)
        if not located or (request.ratio == 1 and not request.has_limit):
            return
        load = request.load(*others, *(draft.text() for draft in drafts)) if request.has_limit else 0.0
        if load <= 1 and (not options.query or (request.has_limit and not request.ratio)):
            return
        records = self._scored(located, request, min(request.ratio or 1.0, 1 / (load or 2.0)))
        bearings = None
        if options.query:
            bearings = self._relevance(options.query, [record.source for record in records])
            words = sum(len(text.split()) for text in (*others, *(draft.source for draft in drafts)))
            if request.ratio:
                request = replace(
                    request, max_words=min(max(1, round(request.ratio * words)), request.max_words or words)
                )
            elif not request.has_limit:
                spared = words - sum(len(prose.text.split()) for _, prose in located)
                request = replace(request, max_words=max(0, spared) + words_worth_keeping(records, bearings))

        def load_of(masks: Sequence[Mask]) -> float:
            for (draft, prose), mask in zip(located, masks, strict=True):
                draft.decide(prose, Decoded(mask))
            return request.load(*others, *(draft.text() for draft in drafts))

        # Without a query, only a whole record may go, and only where others share its limit.
        may_go = [
            prose.may_go and len(located) > 1 and bool(options.query or draft.is_plain) for draft, prose in located
        ]
        masks = Budget(records, may_go, request, bearings).spend(load_of)
        for (draft, prose), record, mask in zip(located, records, masks, strict=True):
            is_chain = self._system.decoder == "chain" and any(mask)
            asked = replace(request.without_limits(), ratio=sum(mask) / len(mask) or None)
            draft.decide(prose, reviewed(record, mask, asked) if is_chain else Decoded(mask))

    def _scored(self, located: Sequence[Located], request: Request, ratio: float) -> list[ScoredRecord]:
        sentences, holds = [prose.sentence for _, prose in located], [prose.holds for _, prose in located]
        return list(self._system.scored(sentences, request, holds, [ratio] * len(located)))


def _without_compressing(text: object, options: Options) -> Compression | None:
    if not isinstance(text, str):
        return left_whole("", "error", f"expected text, not {type(text).__name__}")
    if len(text) > MAX_RECORD_CHARS and not options.input_format:
        return left_whole(text, "error", f"the text has {len(text):,} characters; the limit is {MAX_RECORD_CHARS:,}")
    if not text.isascii() and any("\ud800" <= char <= "\udfff" for char in set(text)):
        return left_whole(text, "error", "the text holds half of a surrogate pair")
    return None if text.strip() else left_whole(text, "unchanged")


def _prose_of(drafts: Sequence[Draft]) -> list[Located]:
    return [(draft, prose) for draft in drafts for prose in draft.prose]


def _batches(located: Sequence[Located]) -> Iterator[Sequence[Located]]:
    """Small enough for memory."""
    start = chars = 0
    for end, (_, prose) in enumerate(located, 1):
        if (chars := chars + len(prose.text)) >= _CHARS_AT_ONCE or end == len(located):
            yield located[start:end]
            start, chars = end, 0
