import json
import subprocess
import sys
from pathlib import Path

import pytest

import rl_compress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.models.exported import ExportedPolicy
from rl_compress.models.files import find_export, find_model, model_fingerprint
from rl_compress.training.datasets import sample_file

from support import refusal, rlc, settings

TEXTS = [record.text for record in read_records(sample_file(), ReadOptions())][:30]
TEXTS += ["Go.", "It rained. We left early."]


def assert_same(first, second, **options):
    one, two = (list(each.compress(TEXTS, **options)) for each in (first, second))
    assert [each.text for each in one] == [each.text for each in two]
    assert [each.confidence for each in one] == pytest.approx([each.confidence for each in two], abs=1e-3)
    assert [each.text for each in one] != TEXTS


def test_an_exported_chain_gives_the_same_outputs(confident_policy):
    assert rlc("export", "--model", confident_policy).stdout == "confident.onnx\n"
    exported, original = rl_compress.load("confident.onnx"), rl_compress.load(confident_policy)
    for options in ({}, {"style": "light"}, {"ratio": 0.5}, {"max_words": 6, "keep": "the"}):
        assert_same(exported, original, **options)
    for decoder in ("tree", "threshold"):
        assert_same(*(rl_compress.load(each, decoder=decoder) for each in ("confident.onnx", confident_policy)))
    assert str(Path(rl_compress.__file__).parent).encode() not in Path("confident.onnx").read_bytes()


def test_an_exported_bert_tagger_gives_the_same_outputs(toy, encoder):
    values = settings(network__encoder=encoder, max_steps=30, learning_rate=0.01)
    rlc("train-supervised", "--policy", "bert", "--data", toy, "--out", "run", *values)
    rlc("export", "--model", "run", "--output", "tagger.onnx")
    assert_same(rl_compress.load("tagger.onnx"), rl_compress.load("run"), ratio=0.5)
    options = "--data", toy, "--format", "json", "--reward-model", "none"
    one, two = (json.loads(rlc("evaluate", "--model", each, *options).stdout) for each in ("tagger.onnx", "run"))
    assert one["f1"] == two["f1"]


@pytest.mark.parametrize("name", ["bundled", "bundled-student"])
def test_a_bundled_export_is_of_its_model(name):
    path, header = find_model(name, "policy")
    assert ExportedPolicy(find_export(name, "cpu")).header["origin"] == model_fingerprint(path, header)
    exported, original = rl_compress.load(name), rl_compress.load(path)
    for options in ({}, {"style": "news"}, {"ratio": 0.7}, {"max_words": 8}):
        assert_same(exported, original, **options)


@pytest.mark.parametrize("name", ["bundled", "bundled-student"])
def test_a_bundled_export_imports_neither_torch_nor_spacy(name):
    command = ["-X", "importtime", "-m", "rl_compress", "compress", "--model", name, "--threads", "1"]
    done = subprocess.run([sys.executable, *command, "--max-words", "7", TEXTS[0]], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert 0 < len(done.stdout.split()) <= 7 and "onnxruntime" in imported
    assert imported.isdisjoint({"torch", "spacy", "thinc"})


def test_what_cannot_be_exported_or_opened_is_refused(toy):
    rlc("train-supervised", "--policy", "ilp", "--data", toy, "--out", "ilp")
    assert "cannot be exported" in refusal("export", "--model", "ilp")
    assert "must end in .onnx" in refusal("export", "--model", "bundled", "--output", "ilp/model.safetensors")
    assert "no such file" in refusal("compress", "--model", "missing.onnx", "Cats sleep.")
    stored = find_export("bundled-student", "cpu").read_bytes()
    Path("whole.onnx").write_bytes(stored)
    assert "only compresses" in refusal("train-policy", "--init", "whole.onnx", "--data", toy)
    middle = len(stored) // 2
    for damaged in (stored[:middle], stored[:middle] + b"\1" * 4000 + stored[middle + 4000 :], b"text"):
        Path("damaged.onnx").write_bytes(damaged)
        assert "is damaged" in refusal("compress", "--model", "damaged.onnx", "Cats sleep.")
