"""Reading, parsing and aligning raw files once, into the cache."""

import hashlib
import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, replace
from functools import cache
from importlib.resources import files
from itertools import chain, compress, islice, repeat, zip_longest
from pathlib import Path

import numpy as np
from filelock import FileLock

from rl_compress.console import notice, progress
from rl_compress.data.corpus import MANIFEST, Corpus, Example, write_manifest, write_shard
from rl_compress.data.readers import announce, read_records
from rl_compress.data.records import ReadOptions, Record
from rl_compress.data.streaming import chunks
from rl_compress.errors import RlcError
from rl_compress.files import cache_dir, file_digest
from rl_compress.parallel import map_in_order, usable_cores
from rl_compress.text.align import Aligned, align
from rl_compress.text.parser import Parser, parser_name
from rl_compress.text.parser_install import find_parser
from rl_compress.text.runs import spacy_version
from rl_compress.text.sentence import Sentence

SHARD_RECORDS = 2000

load_parser = cache(Parser)


def load_corpus(
    paths: Iterable[str | Path],
    parser: str | None = None,
    options: ReadOptions | None = None,
    workers: int | None = None,
) -> Corpus:
    """Prepared folders and raw files as one corpus. Raw files are parsed the first time that they are seen."""
    parts = []
    for path in map(Path, paths):
        if path.is_dir():
            parts.append(Corpus.open(path))
        elif path.is_file():
            announce(path, options or ReadOptions())
            parts.append(_cached_corpus(path, find_parser(parser), options or ReadOptions(), workers or usable_cores()))
        else:
            raise RlcError(f"{path} is not a file or a prepared corpus" if path.exists() else f"{path} does not exist")
    return Corpus.join(parts)


def shuffled_rows(count: int) -> np.ndarray:
    return np.random.default_rng(0).permutation(count)


def load_sample(paths: Sequence[str], parser: str | None, options: ReadOptions, size: int) -> tuple[Corpus, int]:
    """At most `size` records, with no others parsed; and how many there are in all.

    They are the first of `shuffled_rows`, and come in that order where some are left out.
    """
    sources = [Path(path) if Path(path).is_file() else load_corpus([path]) for path in paths]
    counts = [
        len(each) if isinstance(each, Corpus) else sum(1 for _ in read_records(each, options)) for each in sources
    ]
    if sum(counts) <= size:
        return load_corpus(paths, parser, options), sum(counts)
    for source in sources:
        if isinstance(source, Path):
            announce(source, options)
    rows = shuffled_rows(sum(counts))[:size]
    is_drawn = np.isin(np.arange(sum(counts)), rows)
    parts = [
        source.select(drawn)
        if isinstance(source, Corpus)
        else _cached_corpus(source, find_parser(parser), options, usable_cores(), drawn)
        for source, drawn in zip(sources, np.split(is_drawn, np.cumsum(counts)[:-1]), strict=True)
        if drawn.any()
    ]
    return Corpus.join(parts).select(rows.argsort().argsort()), sum(counts)


def save_corpus(corpus: Corpus, folder: Path) -> None:
    """Copy a corpus to a folder of its own, which can move to another machine."""
    folder.mkdir(parents=True, exist_ok=True)
    names = [_shard_name(index) for index in range(len(corpus.shards))]
    for shard, name in zip(corpus.shards, names, strict=True):
        shutil.copyfile(shard.path, folder / name)
    write_manifest(folder, names, corpus.parser, corpus.fingerprint)


def _shard_name(index: int) -> str:
    return f"shard-{index:05d}.arrow"


def _fingerprint(path: Path, parser: Path, options: ReadOptions) -> str:
    """What the corpus is made from, as runs record it. The suffix counts, because it chooses the reader."""
    settings = asdict(options) | {"label_files": [file_digest(labels) for labels in options.label_files]}
    weights = [file_digest(model) for model in sorted(parser.glob("*/model"))]
    # Stored runs hold digests that begin with these two constants.
    versions = [1, 1, parser_name(parser), spacy_version().split(".")[:2], weights]
    return hashlib.sha256(json.dumps([file_digest(path), path.suffixes, settings, versions]).encode()).hexdigest()


@cache
def _code_digest() -> str:
    """Of the code that reads, splits, parses and stores text. No cached parse outlives a change to it."""
    package = Path(str(files("rl_compress")))
    sources = sorted(source for folder in ("text", "data") for source in (package / folder).glob("*.py"))
    return hashlib.sha256("".join(map(file_digest, sources)).encode()).hexdigest()


def _cached_corpus(
    path: Path, parser: Path, options: ReadOptions, workers: int, drawn: np.ndarray | None = None
) -> Corpus:
    """`drawn` says for each record whether it is wanted."""
    fingerprint = _fingerprint(path, parser, options)
    if drawn is not None:
        fingerprint = hashlib.sha256(fingerprint.encode() + drawn.tobytes()).hexdigest()
    folder = cache_dir() / "corpora" / f"{fingerprint[:24]}-{_code_digest()[:8]}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if (folder / MANIFEST).exists():
            try:
                return Corpus.open(folder)
            except RlcError:
                notice(f"The cached parse of {path} is damaged; parsing it again")
                shutil.rmtree(folder)
        folder.mkdir(exist_ok=True)
        names = []
        wanted = compress(read_records(path, options), repeat(True) if drawn is None else drawn)
        records = (replace(record, fields={}) for record in wanted)
        with progress(f"Parsing {path.name}") as report:
            for name in write_shards(chunks(records, SHARD_RECORDS), folder, parser, workers):
                names.append(name)
                report(len(names) * SHARD_RECORDS)
        if not names:
            raise RlcError(f"{path} holds no sentences")
        write_manifest(folder, names, parser_name(parser), fingerprint)
    return Corpus.open(folder)


def write_shards(groups: Iterator[list[Record]], folder: Path, parser: Path, workers: int) -> Iterator[str]:
    """Yield each shard's name once it is on disk. Those that an interrupted run left are not parsed again."""
    first = list(islice(groups, 2))
    jobs = ((folder / _shard_name(index), group, parser) for index, group in enumerate(chain(first, groups)))
    return (name for _, name in map_in_order(_write_parsed, jobs, workers if len(first) > 1 else 1))


def _write_parsed(job: tuple[Path, Sequence[Record], Path]) -> str:
    path, records, parser = job
    if not path.exists():
        sentences = load_parser(parser).parse([r.text for r in records], [r.tokens for r in records])
        write_shard(path, [_example(record, sentence) for record, sentence in zip(records, sentences, strict=True)])
    return path.name


def _example(record: Record, sentence: Sentence) -> Example:
    references = [
        replace(align(sentence, text), field=field)
        for text, field in zip_longest(record.references, record.reference_fields, fillvalue="")
    ]
    for mask in record.labels:
        references.append(Aligned(" ".join(t for t, keep in zip(sentence.tokens, mask, strict=True) if keep), mask))
    return Example(sentence, references, record.id)
