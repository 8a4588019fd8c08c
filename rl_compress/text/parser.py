"""Tagging and parsing sentences with spaCy."""

import json
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from threadpoolctl import ThreadpoolController

from rl_compress.errors import RlcError
from rl_compress.text.parser_install import is_intact
from rl_compress.text.protected import stand_in
from rl_compress.text.runs import spacy_cutter
from rl_compress.text.sentence import NO_HEAD, Sentence, normalize
from rl_compress.text.splitter import Splitter

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_PARSING_COMPONENTS = {"tok2vec", "tagger", "parser"}
_UNUSED_COMPONENTS = ["tokenizer", "ner", "lemmatizer", "attribute_ruler", "senter"]
_NO_TOKENIZER = "rl_compress.NoTokenizer"
_BATCH_SIZE = 64
_BLOCK_TOKENS = 400  # a longer record is parsed in pieces, as spaCy needs about 15 kB for each token of a batch
# spaCy remembers every word that it has seen, so past this many strings the model is loaded afresh.
_MAX_STRINGS = 300_000


def parser_name(folder: Path) -> str:
    """Name and version of the spaCy model in `folder`, such as en_core_web_sm-3.8.0."""
    try:
        meta = json.loads((folder / "meta.json").read_text(encoding="utf-8"))
        return f"{meta['lang']}_{meta['name']}-{meta['version']}"
    except (ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, error) from error


def _damaged(folder: Path, error: Exception | str) -> RlcError:
    cause = " ".join(str(error).split())[:200]
    return RlcError(f"cannot load the spaCy model in {folder} ({cause}); if it is damaged, delete it and try again")


class Parser(Splitter):
    """A spaCy tagger and dependency parser over this project's tokens and sentence boundaries."""

    def __init__(self, folder: Path) -> None:
        super().__init__(spacy_cutter)
        self.name = parser_name(folder)
        if not is_intact(folder):
            raise _damaged(folder, "a checksum is wrong")
        self._folder = folder
        self._nlp = self._load()
        self._threads = ThreadpoolController()

    def _load(self) -> "Language":
        import spacy
        from thinc.api import NumpyOps

        # The model is given tokens, and building a tokenizer of its own would be half of its loading time.
        spacy.registry.tokenizers.register(_NO_TOKENIZER, func=lambda: lambda _nlp: None)
        config = {"nlp.tokenizer": {"@tokenizers": _NO_TOKENIZER}}
        try:
            nlp = spacy.load(self._folder, exclude=_UNUSED_COMPONENTS, config=config)
        except Exception as error:  # a damaged file fails in many ways
            raise _damaged(self._folder, error) from error
        if not {"tagger", "parser"} <= set(nlp.pipe_names):
            raise RlcError(f"{self.name} has no tagger or no dependency parser; try --parser en_core_web_sm")
        for name in _PARSING_COMPONENTS.intersection(nlp.pipe_names):
            for layer in nlp.get_pipe(name).model.walk():  # type: ignore[attr-defined]
                layer.ops = NumpyOps(use_blis=False)  # NumPy's own matrix product is quicker
        return nlp

    def parse(self, texts: Sequence[str], tokens: Sequence[Sequence[str] | None] | None = None) -> list[Sentence]:
        if len(self._nlp.vocab.strings) > _MAX_STRINGS:
            self._nlp = self._load()
        records = super().parse(texts, tokens)
        blocks = [[record.part(tokens) for tokens in record.blocks(_BLOCK_TOKENS)] for record in records]
        with self._threads.limit(limits=1, user_api="blas"):  # the matrices are small, and threads would fight torch's
            docs = self._nlp.pipe(map(self._as_doc, chain.from_iterable(blocks)), batch_size=_BATCH_SIZE)
            return [
                record.with_parses_of([_with_parse(part, next(docs)) for part in parts])
                for record, parts in zip(records, blocks, strict=True)
            ]

    def _as_doc(self, record: Sentence) -> "Doc":
        from spacy.tokens import Doc

        words = [normalize(stand_in(token)) or "_" for token in record.tokens]
        if "".join(words).isupper():  # the tagger takes every such word for a name
            words = [word.lower() for word in words]
        return Doc(self._nlp.vocab, words=words, sent_starts=[head == NO_HEAD for head in record.heads])


def _with_parse(record: Sentence, doc: "Doc") -> Sentence:
    columns, strings = doc.to_array(["TAG", "DEP", "HEAD"]).T, doc.vocab.strings
    tags, deps = ([strings[key] for key in column.tolist()] for column in columns[:2])
    heads = [index + offset if offset else NO_HEAD for index, offset in enumerate(columns[2].astype("int64").tolist())]
    for tokens in record.tree_ranges():
        # The parser may leave a fragment unattached; each sentence must be one tree.
        roots = [index for index in tokens if heads[index] == NO_HEAD]
        if len(roots) > 1:
            main = max(roots, key=lambda root: doc[root].right_edge.i - doc[root].left_edge.i)
            for root in roots:
                if root != main:
                    heads[root], deps[root] = main, "dep"
    return record.with_parse(tags, deps, heads)
