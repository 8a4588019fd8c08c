import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from rl_compress.data import prepare
from rl_compress.data.batching import epoch_batches
from rl_compress.data.corpus import Corpus
from rl_compress.data.prepare import load_corpus
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError
from rl_compress.text.align import align
from rl_compress.text.parser import Parser
from rl_compress.text.splitter import Splitter
from rl_compress.training.config import TrainingConfig
from rl_compress.training.datasets import load_datasets

from support import PUBLIC_DATA, REPOSITORY, needs_public_data, refusal, rlc, toy_examples


@pytest.fixture
def pairs(request):
    """A file that no other test has cached."""
    rows = [
        {"id": request.node.name, "text": f"The {n} old cats slept.", "compression": "Cats slept."} for n in range(5)
    ]
    rows.append({"text": "Dogs bark.", "compression": "Barking dogs."})
    Path("pairs.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return Path("pairs.jsonl")


def test_examples_come_back_as_they_were_written(toy_corpus):
    assert list(toy_corpus) == toy_examples(200)


def test_prepare_reports_and_keeps_what_it_cannot_align(pairs):
    assert "6 sentences, 5 of 6 references aligned" in rlc("prepare", pairs, "--out", "corpus").stderr
    assert list(Corpus.open(Path("corpus"))) == list(load_corpus([pairs]))
    assert "already exists" in refusal("prepare", pairs, "--out", "corpus")


def test_the_cache_follows_content_and_settings(pairs, monkeypatch):
    first = load_corpus([pairs])
    assert load_corpus([pairs], options=ReadOptions(text_field="compression")).fingerprint != first.fingerprint
    moved = pairs.rename("moved.jsonl")
    with monkeypatch.context() as patch:
        patch.setattr(Parser, "parse", None)
        assert load_corpus([moved]).fingerprint == first.fingerprint
    moved.write_text(moved.read_text().replace("old", "fat"))
    assert "fat" in load_corpus([moved])[0].sentence.text


def test_no_cached_parse_outlives_the_code_that_made_it(pairs, monkeypatch):
    before = load_corpus([pairs])
    shutil.copytree(REPOSITORY / "rl_compress" / "text", "edited/text")
    shutil.copytree(REPOSITORY / "rl_compress" / "data", "edited/data")
    monkeypatch.setattr(prepare, "files", lambda _: Path("edited"))
    monkeypatch.setattr(prepare, "_code_digest", prepare._code_digest.__wrapped__)
    assert load_corpus([pairs]).shards[0].path == before.shards[0].path
    with Path("edited/text/splitter.py").open("a") as source:
        source.write("MAX_SENTENCE_TOKENS = 9")
    after = load_corpus([pairs])
    assert after.shards[0].path != before.shards[0].path
    assert after.fingerprint == before.fingerprint  # so that runs on this file still resume


def test_large_data_is_sampled_before_it_is_parsed(toy, monkeypatch, capsys):
    Path("lines.txt").write_text("".join(f"Line {number} of this very file is here.\n" for number in range(300)))
    parsed, parse = [], Parser.parse
    monkeypatch.setattr(Parser, "parse", lambda self, texts, tokens: parsed.extend(texts) or parse(self, texts, tokens))
    train, dev = load_datasets(TrainingConfig(data=[str(toy), "lines.txt"], max_records=50))
    texts = [example.sentence.text for example in (*train, *dev)]
    assert len(texts) == 50
    assert 15 < len(parsed) < 45 and sorted(parsed) == sorted(text for text in texts if text.startswith("Line"))
    assert "50 of the 500 records" in capsys.readouterr().err
    _, held_out_of_all = load_datasets(TrainingConfig(data=[str(toy), "lines.txt"]))
    assert {example.sentence.text for example in dev} <= {example.sentence.text for example in held_out_of_all}


def test_a_truncated_cache_is_rebuilt(pairs):
    corpus = load_corpus([pairs])
    expected, shard = list(corpus), corpus.shards[0].path
    content = shard.read_bytes()
    shard.unlink()
    shard.write_bytes(content[:100])
    assert list(load_corpus([pairs])) == expected


def test_parsing_resumes_from_its_shards(pairs, monkeypatch):
    monkeypatch.setattr(prepare, "SHARD_RECORDS", 2)
    real, calls = Parser.parse, []

    def stop_at_the_second(self, texts, tokens):
        calls.append(texts)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return real(self, texts, tokens)

    monkeypatch.setattr(Parser, "parse", stop_at_the_second)
    with pytest.raises(KeyboardInterrupt):
        load_corpus([pairs], workers=1)
    assert len(load_corpus([pairs], workers=1)) == 6
    assert calls.count(calls[0]) == 1


def test_workers_and_rival_commands_give_the_same_corpus(pairs, parser, monkeypatch):
    monkeypatch.setattr(prepare, "SHARD_RECORDS", 2)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda _: load_corpus([pairs], workers=2), range(2))
    assert list(first) == list(second)
    assert [example.sentence for example in first] == parser.parse([example.sentence.text for example in first])


def test_a_newer_format_is_refused(pairs):
    rlc("prepare", pairs, "--out", "corpus")
    manifest = Path("corpus/corpus.json")
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format_version": 99}))
    with pytest.raises(RlcError, match="upgrade"):
        Corpus.open(Path("corpus"))


def test_the_filter_spares_dev(pairs):
    train, dev = load_datasets(TrainingConfig(data=[str(pairs)], dev=[str(pairs)]))
    assert (len(train), len(dev)) == (6, 6)
    pairs.write_text(pairs.read_text().replace("The 0 old", "The antidisestablishment"))
    train, dev = load_datasets(TrainingConfig(data=[str(pairs)], dev=[str(pairs)], filter=True))
    assert (len(train), len(dev)) == (5, 6)


def test_an_epoch_visits_each_sentence_once_in_its_own_order():
    lengths = np.arange(103) % 17
    first, second = (np.concatenate(epoch_batches(lengths, 8, 0, epoch)).tolist() for epoch in range(2))
    assert sorted(first) == list(range(103))
    assert first != second


@needs_public_data
def test_google_dev_pairs_align():
    records = list(read_records(PUBLIC_DATA / "google/dev.jsonl.gz", ReadOptions()))[:3000]
    sentences = Splitter().parse([record.text for record in records])
    aligned = [
        align(sentence, record.references[0]).is_deletion for sentence, record in zip(sentences, records, strict=True)
    ]
    assert np.mean(aligned) >= 0.99
