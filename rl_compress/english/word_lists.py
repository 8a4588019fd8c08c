"""The guards' word lists: the built-in file, and a user's additions to it."""

from collections.abc import Iterable, Sequence
from functools import cache
from importlib.resources import files
from pathlib import Path

import yaml

from rl_compress.errors import RlcError
from rl_compress.text.sentence import normalize


class WordList:
    """Words and phrases. `word in self` looks for single words only."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._phrases: dict[str, list[list[str]]] = {}  # by first word, longest first
        for entry in sorted(entries, key=len, reverse=True):
            for form in _inflections(entry[:-1]) if entry.endswith("*") else [entry]:
                words = form.split()
                self._phrases.setdefault(words[0], []).append(words)
                if len(words) == 1:
                    self._words.add(form)

    def __contains__(self, word: str) -> bool:
        return word in self._words

    def find(self, words: Sequence[str]) -> list[range]:
        """The longest match at each place."""
        if self._phrases.keys().isdisjoint(words):
            return []
        found = []
        for start, word in enumerate(words):
            for phrase in self._phrases.get(word, ()):
                if words[start : start + len(phrase)] == phrase:
                    found.append(range(start, start + len(phrase)))
                    break
        return found


def _inflections(stem: str) -> list[str]:
    bare = stem.removesuffix("e")
    return [stem, stem + "s", bare + "es", bare + "ed", bare + "ing", stem + "ing"]


WordLists = dict[str, WordList]


@cache
def word_lists(additions: Path | None = None) -> WordLists:
    entries = _read(Path(str(files("rl_compress.english") / "words.yaml")))
    for name, added in _read(additions).items() if additions else ():
        if name not in entries:
            raise RlcError(f"{additions}: no word list named {name}; the lists are {', '.join(entries)}")
        entries[name] += added
    return {name: WordList(words) for name, words in entries.items()}


def _read(path: Path) -> dict[str, list[str]]:
    try:
        # Every value is text: YAML would otherwise read "no" and "on" as booleans.
        lists = yaml.load(path.read_bytes(), yaml.BaseLoader) or {}
        joined = {name: words if isinstance(words, str) else ",".join(words) for name, words in lists.items()}
    except OSError as error:
        raise RlcError(f"cannot read {path}: {error.strerror}") from error
    except (yaml.YAMLError, AttributeError, TypeError) as error:
        raise RlcError(
            f"{path} must be YAML that maps a list's name to its words, as in `hedges: [purportedly]`"
        ) from error
    return {
        name: [normalize(entry).lower().strip() for entry in words.split(",") if entry.strip(" *\n")]
        for name, words in joined.items()
    }
