"""Cutting a run of characters without spaces into tokens: by spaCy's rules, or by plain ones that start at once."""

import re
from collections.abc import Callable
from functools import cache
from importlib import metadata
from typing import TYPE_CHECKING

from rl_compress.errors import RlcError

if TYPE_CHECKING:
    import spacy.tokenizer

# From a run to the offsets at which its tokens start.
RunCutter = Callable[[str], list[int]]

_SPACY_LACKS = """Lt. Sgt. Col. Capt. Cpl. Cmdr. Maj. Pvt. Pfc. Spc. Det. Insp. Supt. Sr. Fr. Hon. Pres. Sens. Reps.
    Rs. Rt. Rte. Hwy. Ave. Blvd. Rd. Ft. Dept. Univ. Fig. Vol. approx. etc.""".split()
_ABBREVIATIONS = frozenset(_SPACY_LACKS).union(
    """Mr. Mrs. Ms. Dr. Prof. Gen. Gov. Sen. Rep. Rev. Adm. St. Mt. Jr. Inc. Corp. Co. Ltd. Bros. vs. Ph.D.
    Jan. Feb. Mar. Apr. Jun. Jul. Aug. Sep. Sept. Oct. Nov. Dec. Ala. Ariz. Ark. Calif. Colo. Conn. Del. Fla. Ga. Ill.
    Ind. Kan. Ky. La. Md. Mass. Mich. Minn. Miss. Mo. Neb. Nev. Okla. Ore. Pa. Tenn. Va. Wash. Wis.""".split()
)
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+|.*[^A-Z][A-Z]\.")
_OPENING = re.compile(
    r"``|''|--+(?![a-z])|\.\.+|-(?=[A-Z][a-z]|[AI](?:$|['’]))|(?:US|[AC])\$|\+(?!\d)|[^\w.@/+−\\|~^-]|_"
)
_CLOSING = re.compile(
    r"(?:``|''|--+|\.\.+|(?<=[^\W\d])n['’´`]t|(?<=.)['’](?:[sS]|re|ve|ll|d|m)|(?<=^[Cc]an)not|(?<=^CAN)NOT|(?<=\d)[%+$€£]"
    r"|(?<=\d)(?:[kmc]?m|[km]?g|lb|oz|ft|mph|[kmg]b|[KMGT]B?|[ap]m|[ap]\.m\.)|[^\w\u0300-\u036f@/%+$€£\\|~^=-]|_)$"
)
_WITHIN = re.compile(r"\.\.+|…|(?<=\w)(?:--+|—)(?=\S)|(?<=[^\W\d]),(?=[^\W\d])|``")
_CLITIC = re.compile(r"['’](?:s|re|ve|ll|d|m|em|cause)")


def cut_plainly(run: str) -> list[int]:
    """It gives spaCy's tokens for all but about one word in 5,000."""
    starts, first, last = {0}, 0, len(run)
    while last - first > 1 and not _is_whole(core := run[first:last]):
        if opening := _OPENING.match(core):
            first += opening.end()
        elif closing := _CLOSING.search(core):
            last = first + closing.start()
        else:
            if "://" not in core and (mark := _WITHIN.search(core)):
                starts.update(first + start for start in cut_plainly(core[: mark.start()]))
                starts.update(first + mark.end() + start for start in cut_plainly(core[mark.end() :]))
                starts.add(first + mark.start())
            break
        starts.update((first, last))
    return sorted(starts - {len(run)})


def _is_whole(core: str) -> bool:
    is_abbreviation = core in _ABBREVIATIONS or (core[0].isalpha() and _INITIALS.fullmatch(core))
    return bool(is_abbreviation or _CLITIC.fullmatch(core))


def spacy_version() -> str:
    try:
        return metadata.version("spacy")
    except metadata.PackageNotFoundError:
        raise RlcError("reading raw text needs spaCy: install it, or pass a corpus made by `rlc prepare`") from None


@cache
def _english_rules() -> dict[str, object]:
    """spaCy's, changed so that hyphenated words, ranges, paths and words such as "wed" and "id" stay whole."""
    spacy_version()
    from spacy.attrs import ORTH
    from spacy.lang.char_classes import LIST_ELLIPSES, LIST_ICONS
    from spacy.lang.en import EnglishDefaults as English
    from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

    infixes = [*LIST_ELLIPSES, *LIST_ICONS, r"(?<=\w)(?:--+|—)(?=\S)", r"(?<=[^\W\d]),(?=[^\W\d])", r"``"]
    prefixes = [r"``", r"''", r"--+(?![a-z])", r"-(?=[A-Z][a-z]|[AI](?:$|['’]))", *(English.prefixes or ())]
    suffixes = [r"``", r"''", r"--+", *(English.suffixes or ())]
    special_cases = {
        text: pieces
        for text, pieces in English.tokenizer_exceptions.items()
        if (len(pieces) == 1 or not text.isalpha() or text.lower() == "cannot") and text != "):"  # seldom a sad face
    }
    return {
        "rules": special_cases | {text: [{ORTH: text}] for text in _SPACY_LACKS},
        "prefix_search": compile_prefix_regex(prefixes).search,
        "suffix_search": compile_suffix_regex(suffixes).search,
        "infix_finditer": compile_infix_regex(infixes).finditer,
        "url_match": English.url_match,
    }


def new_spacy_tokenizer() -> "spacy.tokenizer.Tokenizer":
    rules = _english_rules()
    from spacy.tokenizer import Tokenizer
    from spacy.vocab import Vocab

    return Tokenizer(Vocab(), **rules)


def spacy_cutter() -> RunCutter:
    tokenizer = new_spacy_tokenizer()
    return lambda run: [token.idx for token in tokenizer(run)]
