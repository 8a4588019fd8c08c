"""Streaming the objects of JSON Lines, of Google's pretty-printed files, or of one JSON array."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from rl_compress.data.records import BadRecord


def json_objects(lines: Iterable[str]) -> Iterator[tuple[int, dict[str, Any] | BadRecord]]:
    """Each object, or what is wrong with it, with the line on which it starts."""
    numbered = enumerate(lines, 1)
    is_first = True
    for number, line in numbered:
        if not line.strip():
            continue
        if is_first and line.lstrip().startswith("["):
            values = _decode(line + "".join(rest for _, rest in numbered))
            for value in values if isinstance(values, list) else [values]:
                yield number, _as_object(value)
            return
        is_first = False
        block = [line]
        if line.rstrip() == "{":
            for _, rest in numbered:
                block.append(rest)
                if rest.rstrip() == "}":
                    break
        yield number, _as_object(_decode("".join(block)))


def _decode(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        return BadRecord(f"not valid JSON ({error.msg}, at character {error.pos + 1})")
    except (RecursionError, ValueError):
        return BadRecord("JSON is nested too deeply, or holds a number that is too long")


def _as_object(value: Any) -> dict[str, Any] | BadRecord:
    if isinstance(value, dict | BadRecord):
        return value
    return BadRecord(f"expected a JSON object, found {type(value).__name__}")
