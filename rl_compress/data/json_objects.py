"""Streaming the objects of JSON Lines, of Google's pretty-printed files, or of one JSON array."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rl_compress.data.records import BadRecord

MAX_NESTING = 100

Fields = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)  # allows a NUL or a tab in a string
_TOO_DEEP = f"JSON is nested too deeply; the limit is {MAX_NESTING} levels"
_BETWEEN_ITEMS = re.compile(r"[\s,]*")


def json_objects(lines: Iterable[str]) -> Iterator[tuple[int, Fields | BadRecord]]:
    """Each object, or what is wrong with it, with the line on which it starts."""
    numbered = enumerate(lines, 1)
    is_first = True
    for number, line in numbered:
        if not line.strip():
            continue
        if is_first and line.lstrip().startswith("["):
            yield from _array_items(line + "".join(rest for _, rest in numbered), number)
            return
        is_first = False
        block = [line]
        if line.rstrip() == "{":
            for _, rest in numbered:
                block.append(rest)
                if rest.rstrip() == "}":
                    break
        try:
            yield number, _as_fields(_DECODER.decode("".join(block)))
        except (ValueError, RecursionError) as error:
            yield number, _fault(error)


def _array_items(text: str, line: int) -> Iterator[tuple[int, Fields | BadRecord]]:
    """After a syntax error nothing says where the next item starts, so the fault says that the rest is lost."""
    counted, position = 0, text.index("[") + 1
    while True:
        position = _BETWEEN_ITEMS.match(text, position).end()  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, position), position
        if text.startswith("]", position):
            if text[position + 1 :].strip():
                yield line, BadRecord("the JSON array ends here, and what follows it is not read")
            return
        try:
            value, position = _DECODER.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            yield line, BadRecord(f"{_fault(error)}; the rest of the array is not read")
            return
        yield line, _as_fields(value)


def _fault(error: Exception) -> BadRecord:
    if isinstance(error, json.JSONDecodeError):
        return BadRecord(f"not valid JSON ({error.msg}: column {error.colno})")
    return BadRecord(_TOO_DEEP if isinstance(error, RecursionError) else "JSON holds a number that is too long")


def _as_fields(value: Any) -> Fields | BadRecord:
    if not isinstance(value, dict):
        return BadRecord(f"expected a JSON object, found {type(value).__name__}")
    level: list[Any] = [value]
    for _ in range(MAX_NESTING):
        inner = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        if not (level := [item for item in inner if isinstance(item, (dict, list))]):
            return value
    return BadRecord(_TOO_DEEP)
