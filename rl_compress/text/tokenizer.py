"""Where tokens and sentences begin."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from rl_compress.text.sentence import STOPS, Span, normalize

if TYPE_CHECKING:
    from spacy.language import Language

# Raise this when the same text would be tokenised or parsed differently: it invalidates cached corpora.
TOKENIZER_VERSION = 1

# The parser's trees are useless beyond this length, and decoding one is quadratic in it.
MAX_SENTENCE_TOKENS = 250

_CLOSERS = frozenset({'"', "'", ")", "]"})
_ABBREVIATIONS = """Lt. Sgt. Col. Capt. Cpl. Cmdr. Maj. Pvt. Pfc. Spc. Det. Insp. Supt. Sr. Fr. Hon. Pres. Sens. Reps.
    Rs. Rt. Rte. Hwy. Ave. Blvd. Rd. Ft. Dept. Univ. Fig. Vol. approx. etc.""".split()  # that spaCy lacks
_NUMBER_ABBREVIATIONS = frozenset({"No", "Nos", "no", "p", "pp"})
_SENTENCE_FINAL_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.){2,}|(?:Inc|Corp|Ltd|Co|Jr|etc)\.")
_SENTENCE_OPENERS = frozenset("The A An He She It They We I You This That These There But However His Her Its".split())


def keep_compounds_whole(nlp: "Language") -> None:
    """Stop spaCy from splitting hyphenated words, ranges, paths and words such as "wed" and "id"."""
    from spacy.attrs import ORTH
    from spacy.lang.char_classes import LIST_ELLIPSES, LIST_ICONS
    from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

    infixes = [*LIST_ELLIPSES, *LIST_ICONS, r"(?<=\w)(?:--+|—)(?=\S)", r"(?<=[^\W\d]),(?=[^\W\d])", r"``"]
    prefixes = [r"``", r"''", r"--+(?![a-z])", r"-(?=[A-Z][a-z])", *(nlp.Defaults.prefixes or ())]
    suffixes = [r"``", r"''", r"--+", *(nlp.Defaults.suffixes or ())]
    tokenizer: Any = nlp.tokenizer
    tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
    tokenizer.prefix_search = compile_prefix_regex(prefixes).search
    tokenizer.suffix_search = compile_suffix_regex(suffixes).search
    tokenizer.rules = {
        text: pieces
        for text, pieces in tokenizer.rules.items()
        if len(pieces) == 1 or not text.isalpha() or text.lower() == "cannot"
    } | {text: [{ORTH: text}] for text in _ABBREVIATIONS}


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


def sentence_starts(text: str, spans: Sequence[Span]) -> list[int]:
    """Indices of the tokens that open a sentence.

    Punctuation decides, not the parser, which also breaks at colons and in long headlines.
    """
    words = [normalize(text[start:end]) for start, end in spans]
    has_capitals = not text.islower()
    starts = [0]
    last_word = ""  # the last token that is not a closing quote or bracket
    open_quote = False
    for index, word in enumerate(words):
        gap = text[spans[index - 1][1] : spans[index][0]] if index else ""
        closes = word in _CLOSERS and (not gap or word in ")]" or (word == '"' and open_quote))
        if gap and not closes:
            opens = word[:1].isupper() or word in {'"', "'", "(", "["} or not has_capitals
            if word[:1].isdigit():
                opens = index > 1 and words[index - 2] not in _NUMBER_ABBREVIATIONS
            after_abbreviation = word in _SENTENCE_OPENERS and _SENTENCE_FINAL_ABBREVIATION.fullmatch(last_word)
            after_stop = last_word in STOPS and last_word != "..." and opens
            if after_stop or after_abbreviation or gap.count("\n") > 1 or index - starts[-1] >= MAX_SENTENCE_TOKENS:
                starts.append(index)
        open_quote ^= word == '"'
        if not closes:
            last_word = word
    return starts
