"""Where tokens begin and end."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from rl_compress.text.protected import protected_spans
from rl_compress.text.runs import RunCutter
from rl_compress.text.sentence import INVISIBLE, Span

_RUN = re.compile(r"[^\s\x00-\x1b\x7f]+")  # what lies between spaces and control characters
# A word that no rule splits, or the end of a contraction in text that was tokenised before: "we 've".
_PLAIN_WORD = re.compile(r"(?![Cc]annot$)[A-Za-z]+|['’](?:s|re|ve|ll|d|m)")
_CAPITALISED_CONTRACTION = re.compile(r"[A-Za-z]['’](?:T|RE|VE|LL|D|M|Re|Ve|Ll)\b")
# "spring.Managers", but not the dotted names of code.
_MISSING_SPACE = re.compile(r"([(\"“]?[^\W_][a-z\d'’-]*[a-z\d%)][\"”]?[.?!][\"”]?)(?:[A-Z][a-z'’]+|[AI])[,:]?")
_MODULE = re.compile(
    r"(?:torch|nn|np|numpy|tf|keras|pd|pandas|os|io|re|self|this|typing|pathlib|datasets|transformers|models|java|System)\."
)
# The search for affixes is quadratic in a run's length, so a run as long as this is one token.
_LONG_RUN_CHARS = 200
_MAX_REMEMBERED_RUNS = 150_000


class Tokenizer:
    """Cuts just once each run of characters between spaces, as most runs come again and again."""

    def __init__(self, new_cutter: Callable[[], RunCutter]) -> None:
        self._new_cutter = new_cutter
        self._forget()

    def _forget(self) -> None:
        self._cutter = self._new_cutter()  # spaCy's too remembers every word that it has seen
        self._spans_in: dict[str, list[Span]] = {}

    def __call__(self, text: str) -> list[Span]:
        if len(self._spans_in) > _MAX_REMEMBERED_RUNS:
            self._forget()
        spans, done = [], 0
        for start, end in protected_spans(text):
            spans += [*self._between(text, done, start), (start, end)]
            done = end
        return spans + self._between(text, done, len(text))

    def _between(self, text: str, first: int, last: int) -> list[Span]:
        spans = []
        for match in _RUN.finditer(text, first, last):
            run, offset = match[0], match.start()
            for start, end in self._spans_in.get(run) or self._split(run):
                spans.append((offset + start, offset + end))
        return spans

    def _split(self, run: str) -> list[Span]:
        if len(run) >= _LONG_RUN_CHARS:
            return [(0, len(run))]
        if _PLAIN_WORD.fullmatch(run):
            spans = [(0, len(run))]
        elif (joined := _MISSING_SPACE.fullmatch(run)) and not _MODULE.match(run):
            cut = joined.end(1)
            spans = self._cut(run[:cut]) + [(cut + start, cut + end) for start, end in self._cut(run[cut:])]
        else:
            spans = self._cut(run)
        self._spans_in[run] = spans
        return spans

    def _cut(self, run: str) -> list[Span]:
        """An invisible character within the run goes with the token before it."""
        places = [place for place, char in enumerate(run) if char not in INVISIBLE]
        visible = "".join(run[place] for place in places)
        if _CAPITALISED_CONTRACTION.search(visible) and len(visible.lower()) == len(visible):
            visible = visible.lower()  # spaCy knows "didn't" but not "DIDN'T", which would hide a negation
        starts = [places[start] for start in self._cutter(visible)] if places else []
        return list(pairwise([*starts, places[-1] + 1])) if places else []


def locate_tokens(text: str, tokens: Sequence[str]) -> tuple[str, list[Span]]:
    """Offsets of given tokens in `text`, or in the tokens joined by spaces where the text spells them otherwise."""
    spans: list[Span] = []
    end = 0
    for token in tokens:
        start = text.find(token, end)
        if start < 0 or text[end:start].strip():
            return locate_tokens(" ".join(tokens), tokens)
        end = start + len(token)
        spans.append((start, end))
    return text, spans
