"""Putting a block's remaining words on lines."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, pairwise

Lines = Sequence[Sequence[str]]  # each as its words, with the space after them
# Takes the lines, and what stood between them in the source: a line's ending with the next one's indentation.
Wrap = Callable[[Lines, Sequence[str]], str]

# At the start of a line, this could be a list, a heading, a fence, a tag or a new speaker.
OPENS_MARKUP = re.compile(r"(?:[-+*•–—#=_|]+|\d+[.)])(?:\s|$)|[>]|```|~~~|:::")
_NARROWEST_WRAP = 50


def keep_lines(lines: Lines, breaks: Sequence[str]) -> str:
    """Each word stays on its line, and a line with none left goes."""
    kept = [(before, "".join(words)) for before, words in zip(["", *breaks], lines, strict=True) if words]
    return "".join(before * bool(number) + line for number, (before, line) in enumerate(kept))


def refill(width: int) -> Wrap:
    def wrap(lines: Lines, breaks: Sequence[str]) -> str:
        filled = [""]
        for word in unbroken_words(lines):
            if filled[-1] and len(filled[-1].rpartition("\n")[2] + word.partition("\n")[0].rstrip(" ")) > width:
                filled.append("")
            filled[-1] += word
        return breaks[0].lstrip(" \t").join(line.rstrip(" \t") for line in filled)

    return wrap


def unbroken_words(lines: Lines) -> list[str]:
    """All in a row. One that must not start a line is joined to the one before it."""
    words: list[str] = []
    for word in chain.from_iterable([*line[:-1], line[-1] + " "] for line in lines if line):
        if words and (OPENS_MARKUP.match(word) or word.startswith("<")):
            words[-1] += word
        else:
            words.append(word)
    return words


def wrap_like(lines: Sequence[str]) -> Wrap:
    """A hard-wrapped paragraph is filled again. Lines that were broken for their sense stay as they are."""
    width = max(len(part) for line in lines for part in line.splitlines())
    # Editors wrap at a little more than the longest line, and authors add a word here and there.
    is_full = (len(upper) + len(lower.split()[0]) >= 0.8 * width for upper, lower in pairwise(lines))
    is_by_sentence = all(line.endswith((".", "?", "!", ":")) for line in lines[:-1])
    return refill(width) if width >= _NARROWEST_WRAP and not is_by_sentence and all(is_full) else keep_lines
