"""`nlp.add_pipe("rl_compress")`, which sets `doc._.compression`. spaCy finds it through an entry point."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

import rl_compress

_DEFAULTS: dict[str, Any] = {
    "model": "bundled",
    "ratio": None,
    "max_words": None,
    "max_chars": None,
    "keep": [],
    "split": True,
    "style": None,
    "min_confidence": None,
    "alternatives": 0,
}
# Stored as plain values, so that documents can still be serialised.
_KEY = "rl_compress"


class CompressionComponent:
    """It parses the text itself, as the model needs its own tokens; so it works in a blank pipeline too."""

    def __init__(self, model: str, options: dict[str, Any]) -> None:
        self._compressor = rl_compress.load(model)
        self._options = options
        Doc.set_extension("compression", getter=_compression_of, force=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, result in zip(
                batch, self._compressor.compress([doc.text for doc in batch], **self._options), strict=True
            ):
                doc.user_data[_KEY] = asdict(result)
                yield doc


def _compression_of(doc: Doc) -> rl_compress.Compression | None:
    stored = doc.user_data.get(_KEY)
    return _restored(stored) if stored else None


def _restored(stored: dict[str, Any]) -> rl_compress.Compression:
    inner = {name: tuple(map(_restored, stored.get(name, ()))) for name in ("alternatives", "parts")}
    values: dict[str, Any] = stored | {"spans": list(map(tuple, stored["spans"]))} | inner
    return rl_compress.Compression(**values)


@Language.factory("rl_compress", default_config=_DEFAULTS)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    ratio: float | None,
    max_words: int | None,
    max_chars: int | None,
    keep: list[str],
    split: bool,
    style: str | None = None,
    min_confidence: float | None = None,
    alternatives: int = 0,
) -> CompressionComponent:
    length = {"ratio": ratio, "max_words": max_words, "max_chars": max_chars, "keep": keep, "split": split}
    return CompressionComponent(
        model, length | {"style": style, "min_confidence": min_confidence, "alternatives": alternatives}
    )
