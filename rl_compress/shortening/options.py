"""The options of `Compressor.compress`, checked."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from numbers import Real
from os import PathLike
from typing import Any, TypedDict

from rl_compress.decoding.request import Request
from rl_compress.documents.formats import DOCUMENTS, LINE_CHARS, SUBTITLES
from rl_compress.errors import RlcError
from rl_compress.shortening.token_counts import token_counter


class Keywords(TypedDict, total=False):
    ratio: float | None
    max_words: int | None
    max_chars: int | None
    max_tokens: int | None
    tokenizer: str | PathLike[str] | Callable[[str], int] | None
    share_limit: bool
    keep: str | Iterable[str]
    protect: str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
    query: str | None
    style: str | None
    split: bool
    min_confidence: float | None
    alternatives: int
    input_format: str | None
    max_cps: float | None
    max_line_chars: int


@dataclass(frozen=True)
class Options:
    request: Request
    share_limit: bool = False
    protect: tuple[re.Pattern[str], ...] = ()
    query: str | None = None
    input_format: str | None = None  # None for a record
    max_cps: float | None = None
    max_line_chars: int = LINE_CHARS

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> "Options":
        if unknown := keywords.keys() - _CHECKS.keys():
            raise RlcError(f"there is no option {min(unknown)}; use {', '.join(_CHECKS)}")
        values = {name: _checked(name, value) for name, value in keywords.items() if _is_given(name, value)}
        values["count_tokens"] = values.pop("tokenizer", None)
        request = Request(**{each.name: values.pop(each.name) for each in fields(Request) if each.name in values})
        return cls(request, **values)

    def __post_init__(self) -> None:
        if self.max_cps is not None and self.input_format not in SUBTITLES:
            raise RlcError("max_cps is for subtitles: srt or vtt")
        if self.max_cps is not None and (self.query or not self.request.is_free):
            raise RlcError("max_cps sets each cue's length, so it takes no ratio, other limit or query")
        if min(self.max_line_chars, 1 if self.max_cps is None else self.max_cps) <= 0:
            raise RlcError("max_cps and max_line_chars must be above 0")
        if self.share_limit and not (self.request.has_limit or self.query):
            raise RlcError("share_limit needs a limit or a query to share")
        if self.request.alternatives and (self.input_format or self.share_limit or self.query):
            raise RlcError("alternatives are for records, without a query or a shared limit")


def _is_given(name: str, value: Any) -> bool:
    """None is the default only where a type above says so."""
    return value is not None or name in ("keep", "protect")


def _checked(name: str, value: Any) -> Any:
    wanted, convert = _CHECKS[name]
    try:
        return convert(value)
    except (TypeError, ValueError, OverflowError):
        raise RlcError(f"{name} must be {wanted}, not {value!r:.60}") from None
    except re.error as error:
        raise RlcError(f"protect: {error.pattern!r} is not a regular expression ({error})") from None


def _of_type(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind) or (kind is Real and (isinstance(value, bool) or not math.isfinite(value))):
        raise TypeError
    return value


def _whole_number(value: Any) -> int:
    if _of_type(Real, value) != int(value):
        raise ValueError
    return int(value)


def _several(kind: Any, value: Any) -> tuple[Any, ...]:
    return (value,) if isinstance(value, kind) else tuple(_of_type(kind, each) for each in value)


_NUMBER = "a number", lambda value: float(_of_type(Real, value))
_WHOLE_NUMBER = "a whole number", _whole_number
_TEXT = "text", lambda value: _of_type(str, value).strip() or None
_FLAG = "true or false", lambda value: bool([False, True].index(value))
_FORMATS = ("text", *DOCUMENTS)
# For each keyword: what it must be, and how to convert it.
_CHECKS: dict[str, tuple[str, Callable[[Any], Any]]] = {
    **dict.fromkeys(("ratio", "min_confidence", "max_cps"), _NUMBER),
    **dict.fromkeys(("max_words", "max_chars", "max_tokens", "max_line_chars", "alternatives"), _WHOLE_NUMBER),
    **dict.fromkeys(("style", "query"), _TEXT),
    **dict.fromkeys(("split", "share_limit"), _FLAG),
    "keep": ("a phrase or a list of them", lambda value: _several(str, value)),
    "protect": ("a pattern or a list of them", lambda value: tuple(map(re.compile, _several(str | re.Pattern, value)))),
    "tokenizer": ("a name, a file or a function", token_counter),
    "input_format": (f"one of {', '.join(_FORMATS)}", lambda value: value if _FORMATS.index(value) else None),
}
