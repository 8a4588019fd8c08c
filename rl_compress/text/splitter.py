"""Splitting text into tokens and sentences, with no parser."""

import re
from collections.abc import Callable, Sequence

from rl_compress.text.runs import RunCutter, cut_plainly
from rl_compress.text.sentence import CLOSERS, FOOTNOTE, STOPS, Sentence, Span, normalize
from rl_compress.text.tokenizer import Tokenizer, locate_tokens

# The parser's trees are useless beyond this length, and decoding one is quadratic in it.
MAX_SENTENCE_TOKENS = 250

_MAY_END_A_SENTENCE = re.compile(r"[.?!\n]|[^\x00-\x7f]")  # some other characters are normalised to stops
_NUMBER_ABBREVIATIONS = frozenset({"No", "Nos", "no", "p", "pp"})
_OPENING_MARKS = frozenset({'"', "(", "**"})
_DIALOGUE_DASHES = frozenset("-–—")
_SENTENCE_FINAL_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){2,}|(?:Inc|Corp|Ltd|Co|Jr|etc)\.")
_SENTENCE_OPENERS = frozenset("The A An He She It They We I You This That These There But However His Her Its".split())


class Splitter:
    """It gives sentences without a parse."""

    def __init__(self, new_cutter: Callable[[], RunCutter] = lambda: cut_plainly) -> None:
        self._tokenize = Tokenizer(new_cutter)

    def parse(self, texts: Sequence[str], tokens: Sequence[Sequence[str] | None] | None = None) -> list[Sentence]:
        """One `Sentence` for each text. Where `tokens` has an entry, those tokens are used as they are."""
        return [
            _unparsed(text, self._tokenize(text)) if given is None else _unparsed(*locate_tokens(text, given))
            for text, given in zip(texts, tokens or [None] * len(texts), strict=True)
        ]


def _unparsed(text: str, spans: Sequence[Span]) -> Sentence:
    return Sentence.unparsed(text, spans, sentence_starts(text, spans))


def sentence_starts(text: str, spans: Sequence[Span]) -> list[int]:
    """Indices of the tokens that open a sentence.

    Punctuation decides, not the parser, which also breaks at colons and in long headlines.
    """
    if not spans:
        return []
    starts = [0]
    if len(spans) <= MAX_SENTENCE_TOKENS and not _MAY_END_A_SENTENCE.search(text, 0, spans[-1][0]):
        return starts
    words = [normalize(text[start:end]) for start, end in spans]
    has_capitals = not text.islower()
    last_word = ""  # the last token that is not a closing quote or bracket
    open_quote = False
    for index, word in enumerate(words):
        gap = text[spans[index - 1][1] : spans[index][0]] if index else ""
        closes = word in CLOSERS and (not gap or word in ")]" or (word == '"' and open_quote))
        closes = closes or (not gap and bool(FOOTNOTE.fullmatch(word)))
        lacks_space = not gap and word[:1].isupper() and index > 2 and last_word in STOPS
        if index - starts[-1] >= MAX_SENTENCE_TOKENS * (1 if gap and not closes else 2):
            starts.append(index)
        elif (gap or lacks_space) and not closes:
            is_turn = word in _DIALOGUE_DASHES and index + 1 < len(words) and words[index + 1][:1].isupper()
            opens = (
                word[:1].isupper()
                or word in _OPENING_MARKS
                or (word[:1] in "'[" and not word[-1:].isalpha())
                or is_turn
                or not has_capitals
            )
            if word[:1].isdigit():
                opens = index > 1 and words[index - 2] not in _NUMBER_ABBREVIATIONS
            after_abbreviation = word in _SENTENCE_OPENERS and _SENTENCE_FINAL_ABBREVIATION.fullmatch(last_word)
            after_stop = last_word in STOPS and last_word != "..." and opens
            if after_stop or after_abbreviation or gap.count("\n") > 1:
                starts.append(index)
        open_quote ^= word == '"'
        if not closes:
            last_word = word
    return starts
