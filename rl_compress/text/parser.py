"""Parsing text into sentences with spaCy."""

import json
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import TYPE_CHECKING

from threadpoolctl import ThreadpoolController

from rl_compress.errors import RlcError
from rl_compress.text.sentence import NO_HEAD, Sentence, Span, normalize
from rl_compress.text.tokenizer import keep_compounds_whole, locate_tokens, sentence_starts

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PARSING_COMPONENTS = ["tok2vec", "tagger", "parser"]
_UNUSED_COMPONENTS = ["ner", "lemmatizer", "attribute_ruler", "senter"]
_BATCH_SIZE = 64
# spaCy remembers every word that it has seen, so past this many strings the model is loaded afresh.
_MAX_STRINGS = 300_000
# Replaced by spaces, so that offsets hold.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")
# spaCy's affix search is quadratic in the length of a run without spaces. Such a run is one token.
_LONG_RUN = re.compile(r"(?<!\S)\S{200,}")


def parser_name(folder: Path) -> str:
    """Name and version of the spaCy model in `folder`, such as en_core_web_sm-3.8.0."""
    meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
    return f"{meta['lang']}_{meta['name']}-{meta['version']}"


def spacy_version() -> str:
    try:
        return metadata.version("spacy")
    except metadata.PackageNotFoundError:
        raise RlcError("reading raw text needs spaCy: install it, or pass a corpus made by `rlc prepare`") from None


class Parser:
    """A spaCy tagger and dependency parser with this project's tokens and sentence boundaries."""

    def __init__(self, folder: Path, tokens_only: bool = False) -> None:
        """With `tokens_only`, nothing is parsed: tags are empty, and each sentence hangs from its first token."""
        self.name = parser_name(folder)
        self._folder, self._tokens_only = folder, tokens_only
        self._nlp = self._load()
        self._threads = ThreadpoolController()

    def _load(self) -> "Language":
        spacy_version()
        import spacy
        from thinc.api import NumpyOps

        try:
            nlp = spacy.load(self._folder, exclude=_UNUSED_COMPONENTS + _PARSING_COMPONENTS * self._tokens_only)
        except (OSError, ValueError) as error:
            raise RlcError(f"cannot load the spaCy model in {self._folder}: {error}") from error
        if not self._tokens_only and not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise RlcError(f"{self.name} has no tagger or no dependency parser; try --parser en_core_web_sm")
        keep_compounds_whole(nlp)
        for name in set(_PARSING_COMPONENTS) & set(nlp.pipe_names):
            for layer in nlp.get_pipe(name).model.walk():  # type: ignore[attr-defined]
                layer.ops = NumpyOps(use_blis=False)  # NumPy's own matrix product is quicker
        return nlp

    def parse(self, texts: Sequence[str], tokens: Sequence[Sequence[str] | None] | None = None) -> list[Sentence]:
        """One `Sentence` for each text. Where `tokens` has an entry, those tokens are used as they are."""
        if len(self._nlp.vocab.strings) > _MAX_STRINGS:
            self._nlp = self._load()
        located = [
            (text, self._token_spans(text)) if given is None else locate_tokens(text, given)
            for text, given in zip(texts, tokens or [None] * len(texts), strict=True)
        ]
        records = [(text, spans, sentence_starts(text, spans)) for text, spans in located]
        if self._tokens_only:
            return [_flat_sentence(*record) for record in records]
        with self._threads.limit(limits=1, user_api="blas"):  # the matrices are small, and threads would fight torch's
            docs = self._nlp.pipe((self._unparsed(*record) for record in records), batch_size=_BATCH_SIZE)
            return [_sentence(*record, doc) for record, doc in zip(records, docs, strict=True)]

    def _token_spans(self, text: str) -> list[Span]:
        visible = _LONG_RUN.sub(lambda run: "x" * len(run[0]), _INVISIBLE.sub(" ", text))
        rows = self._nlp.tokenizer(visible).to_array(["IDX", "LENGTH", "IS_SPACE"]).tolist()
        return [(start, start + length) for start, length, is_space in rows if not is_space]

    def _unparsed(self, text: str, spans: Sequence[Span], starts: Sequence[int]) -> "Doc":
        from spacy.tokens import Doc

        words = [normalize(text[start:end]) or "_" for start, end in spans]
        if text.isupper():  # the tagger takes every such word for a name
            words = [word.lower() for word in words]
        first = set(starts)
        return Doc(self._nlp.vocab, words=words, sent_starts=[index in first for index in range(len(words))])


def _flat_sentence(text: str, spans: Sequence[Span], starts: Sequence[int]) -> Sentence:
    ranges = zip(starts, [*starts[1:], len(spans)], strict=True)
    heads = [start if index > start else NO_HEAD for start, end in ranges for index in range(start, end)]
    return Sentence(text, spans, [""] * len(spans), [""] * len(spans), heads)


def _sentence(text: str, spans: Sequence[Span], starts: Sequence[int], doc: "Doc") -> Sentence:
    columns, strings = doc.to_array(["TAG", "DEP", "HEAD"]).T, doc.vocab.strings
    tags, deps = ([strings[key] for key in column.tolist()] for column in columns[:2])
    heads = [index + offset if offset else NO_HEAD for index, offset in enumerate(columns[2].astype("int64").tolist())]
    for start, end in zip(starts, [*starts[1:], len(heads)], strict=True):
        # The parser may leave a fragment unattached; each sentence must be one tree.
        roots = [index for index in range(start, end) if heads[index] == NO_HEAD]
        if len(roots) > 1:
            main = max(roots, key=lambda root: doc[root].right_edge.i - doc[root].left_edge.i)
            for root in roots:
                if root != main:
                    heads[root], deps[root] = main, "dep"
    return Sentence(text, spans, tags, deps, heads)
