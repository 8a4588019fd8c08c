"""What users stored must open in every later release. Add a folder for each new format; never change an old one."""

import json
import math
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from rl_compress.data import corpus as corpora
from rl_compress.data.numbering import UNKNOWN
from rl_compress.lm.evaluator import Evaluator
from rl_compress.models import files as model_files
from rl_compress.policies.predict import keep_logits
from rl_compress.policies.registry import load_policy
from rl_compress.training.config import read_config
from rl_compress.training.device import CPU

from support import rlc, run_info

STORED = Path(__file__).parent / "stored"
FORMATS = sorted(STORED.glob("format-*"))


def outputs(folder):
    examples = list(corpora.Corpus.open(folder / "corpus"))
    sentence = examples[0].sentence
    everything = torch.ones(1, 1, len(sentence), dtype=torch.bool)
    evaluator = Evaluator.load(folder / "slm")
    # The first release did not charge for unknown words. That was a fault, so it is undone here and not pinned.
    unknown_share = (evaluator.model.vocabulary.encode([sentence], CPU).words == UNKNOWN).float().mean().item()
    return {
        "examples": [
            [e.sentence.tokens, e.sentence.tags, e.sentence.deps, e.sentence.heads, e.references[0].mask]
            for e in examples
        ],
        "logits": keep_logits(load_policy(folder / "policy").policy, [sentence])[0],
        "bert": keep_logits(load_policy(folder / "bert.safetensors").policy, [sentence])[0],
        "slm": evaluator.fluency([sentence], everything).words.item()
        * math.exp(evaluator.model.unknown_charge * unknown_share),
    }


def test_the_current_formats_are_stored():
    assert FORMATS[-1].name == f"format-{max(model_files.FORMAT_VERSION, corpora.FORMAT_VERSION)}"


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_stored_files_give_the_same_outputs(folder):
    expected, found = json.loads((folder / "expected.json").read_text()), outputs(folder)
    assert found["examples"] == expected["examples"]
    for name in ("logits", "bert", "slm"):
        assert found[name] == pytest.approx(expected[name], abs=1e-4), name


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_stored_rating_sheet_is_read(folder):
    """Its ratings are made up: 4 for each output of keep-all, and 2 for each of first-n."""
    result = rlc("ratings", "import", folder / "sheet.csv", "--key", folder / "sheet.key.json", "--format", "json")
    means = json.loads(result.stdout)["results"]["readability"]["means"]
    assert (means["keep-all"]["mean"], means["first-n"]["mean"]) == (4, 2)


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("run", ["policy", "raw-text", "in-warm-start"])
def test_a_stored_run_resumes(folder, run):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    assert "from step 1" in rlc("train-policy", "--resume", "--out", run).stderr
    assert run_info(Path(run))["finished"]
    config = read_config(Path(run, "config.yaml"))["reinforce"]
    assert (config["fluency"], config["length"]) == ("mean", "rcr")
    assert load_policy(run).name == "birnn"


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_run_begun_from_the_bundled_models_still_finds_them(folder):
    """Its checkpoint is too large to keep here, so it starts again, from models with the fingerprints that it names."""
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    rlc("train-policy", "--resume", "--out", "from-bundled")
    assert run_info(Path("from-bundled"))["finished"]


@pytest.mark.parametrize("folder", FORMATS, ids=lambda folder: folder.name)
def test_a_program_written_against_the_release_runs(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    result = subprocess.run([sys.executable, "program.py"], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
