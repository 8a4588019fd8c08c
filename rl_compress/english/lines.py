"""Telling lines of prose from a program's output, and a wrapped sentence from lines that stand apart."""

import re
from collections.abc import Sequence

_LEVELS = "TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|ERROR|FATAL|CRITICAL|PASSED|FAILED|FAIL|PASS"
_LOG_LINE = re.compile(
    r"\[?\d{4}[-/]\d\d[-/]\d\d[ T]\d\d:\d\d|[A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d |\[?\d\d:\d\d:\d\d[.,]\d"
    rf"|(?:\S+ ){{0,3}}\[ ?(?i:{_LEVELS}) ?\]|(?:{_LEVELS})(?::|:? +| [-|] )[a-z\[]"
    r"|Traceback \(|File \"|[\w.]+(?:Error|Exception)(?::|$)|[\w./\\-]+\.\w+:\d|npm [A-Z]{3}|>>> |\d+(?:\.\d+){3} "
)
_PREFIXES = r"\d\d:\d\d:\d\d |\S+ +\| |Error: "
# Alone, a line like these may be a sentence after all.
_AMONG_OUTPUT = re.compile(rf"(?:\S+ ){{0,2}}(?:{_LEVELS})\b|[a-z_][\w.\[\]-]*: |[$%] |\"[^\"]*\": |{_PREFIXES}")
_COLUMNS = re.compile(r"[^\s.?!:](?: {3,}|\t)\S|\w=\S+ \w+=")
_STOP = re.compile(r"[.?!…][\"'”’)\]*]*$")
_UNFINISHED = re.compile(r"(?:,|\b(?:the|a|an|of|to|and|or|in|on|at|for|with|by|from|that|is|are|was|were))$")
_FULL_LINE = 55  # characters
_LONG_LINE_WORDS = 10


def is_machine_output(line: str, is_alone: bool) -> bool:
    return bool(_LOG_LINE.match(line) or (not is_alone and (_AMONG_OUTPUT.match(line) or _COLUMNS.search(line))))


def reads_as_a_sentence(line: str) -> bool:
    """A title or a program's message has no stop, and is short or has no capital."""
    is_long = len(line.split()) >= _LONG_LINE_WORDS * (1 if line[0].isupper() else 2)
    return is_long or bool(_STOP.search(line[-8:])) or line.endswith(":")


def is_cut_short(line: str) -> bool:
    """Whether it ran out of room in the middle of a sentence, so that whatever comes next is prose too."""
    return len(line) >= _FULL_LINE and (line[-1].isalpha() or line[-1] in ",`")


def goes_on(lines: Sequence[str], is_wrapped: bool) -> list[bool]:
    """For each line, whether its paragraph runs on into the next. `is_wrapped` says that they usually do."""
    joined, stops_later = [False] * len(lines), False
    for number in reversed(range(len(lines) - 1)):
        upper, lower = lines[number], lines[number + 1]
        stops_later = bool(_STOP.search(lower[-8:]) or ". " in lower) or (joined[number + 1] and stops_later)
        is_full = len(upper) + len(lower.split()[0]) >= _FULL_LINE
        if _STOP.search(upper[-8:]) or upper.endswith(":"):
            joined[number] = is_wrapped and is_full
        else:  # the lines of a program's output never come to a stop
            looks_unfinished = is_full or lower[0].islower() or bool(_UNFINISHED.search(upper[-8:]))
            joined[number] = looks_unfinished and (stops_later or is_wrapped)
    return joined
