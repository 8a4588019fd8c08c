"""Choosing the training and held-out sentences of a run."""

from importlib.resources import files
from pathlib import Path

import numpy as np

from rl_compress.console import notice
from rl_compress.data.corpus import Corpus
from rl_compress.data.filters import filter_reasons
from rl_compress.data.google_fetch import fetched_google
from rl_compress.data.prepare import load_corpus, load_sample
from rl_compress.errors import RlcError
from rl_compress.training.config import Config, TrainingConfig

HELD_OUT_SHARE = 0.1
# A longer record is a document, and one of them in a batch could exhaust memory.
MAX_TRAINING_TOKENS = 250


def sample_file() -> Path:
    return Path(str(files("rl_compress.data") / "sample.tsv"))


def default_data() -> tuple[list[str], list[str]]:
    """Training and dev files: the fetched Google data, else the bundled sample and none."""
    google = fetched_google()
    return (list(map(str, google[0])), [str(google[1])]) if google else ([str(sample_file())], [])


def with_default_data(config: Config) -> Config:
    if config.data:
        return config
    data, dev = default_data()
    sample = "the small bundled sample, which only shows the steps (`rlc fetch google` gets real data)"
    notice(f"No --data: using {'the fetched Google data' if dev else sample}")
    return config.model_copy(update={"data": data, "dev": config.dev or dev})


def load_datasets(config: TrainingConfig) -> tuple[Corpus, Corpus]:
    """The training and the held-out corpus."""
    train, is_sample = _training_corpus(config)
    notice(f"Data: {', '.join(config.data)} ({train.describe()})")
    dev = load_corpus(config.dev, config.parser, config.read) if config.dev else None
    if is_sample and dev is None:  # its first rows are those that a run on all of the data holds out
        is_held_out = np.arange(len(train)) < _held_out_count(config, train)
        train, dev = train.select(~is_held_out), train.select(is_held_out)
    return split_datasets(config, train, dev)


def _held_out_count(config: TrainingConfig, corpus: Corpus) -> int:
    return min(config.dev_sentences, max(1, round(len(corpus) * HELD_OUT_SHARE)))


def split_datasets(config: TrainingConfig, train: Corpus, dev: Corpus | None) -> tuple[Corpus, Corpus]:
    """The split ignores the run's seed, so that runs can be compared."""
    random = np.random.default_rng(0)
    if dev is not None:
        dev = dev.select(np.arange(min(len(dev), config.dev_sentences)))
    else:
        order = random.permutation(len(train))
        held_out = _held_out_count(config, train)
        train, dev = train.select(np.sort(order[held_out:])), train.select(np.sort(order[:held_out]))
    notice(f"Held out: {len(dev):,} sentences of {', '.join(config.dev) or 'the data'}")

    train = keep_only(train, (train.lengths > 0) & (train.lengths <= MAX_TRAINING_TOKENS), "are empty or too long")
    if config.filter:
        train = keep_only(train, np.array([not filter_reasons(example) for example in train]), "fail the filter")
    if config.max_sentences and config.max_sentences < len(train):
        train = train.select(np.sort(random.permutation(len(train))[: config.max_sentences]))
    return train, dev.select(dev.lengths > 0)


def _training_corpus(config: TrainingConfig) -> tuple[Corpus, bool]:
    """With whether it is only a sample."""
    if not config.max_records:
        return load_corpus(config.data, config.parser, config.read), False
    size = max(config.max_records, config.max_sentences + config.dev_sentences if config.max_sentences else 0)
    corpus, records = load_sample(config.data, config.parser, config.read, size)
    if records > size:
        notice(f"Using {size:,} of the {records:,} records, to save time; --set max_records=null uses them all")
    return corpus, records > size


def keep_only(corpus: Corpus, usable: np.ndarray, reason: str) -> Corpus:
    """Leave sentences out of training, and say so."""
    if not len(corpus):
        raise RlcError("too little data: one sentence is held out, and none is left to train on")
    if not usable.any():
        raise RlcError(f"nothing to train on: all {len(corpus):,} sentences {reason}")
    if usable.all():
        return corpus
    notice(f"Left out of training: {int((~usable).sum()):,} sentences that {reason}")
    return corpus.select(usable)
