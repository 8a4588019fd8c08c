"""Configs, stopping, resuming, and what goes wrong with files."""

import errno
import json
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import save_file

from rl_compress.evaluation.experiment import plan
from rl_compress.files import exclusive
from rl_compress.lm.pretrain import LanguageModelling, PretrainConfig
from rl_compress.models.files import MODEL_FILE, read_header
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.algorithms.supervised import SupervisedConfig
from rl_compress.policies.registry import policy_settings
from rl_compress.training import loop
from rl_compress.training.config import read_config, validate
from rl_compress.training.curves import read_metrics
from rl_compress.training.run import CHECKPOINT_FILE
from rl_compress.training.weights import read_tensors, save_weights

from support import REPOSITORY, refusal, rlc, run_info, settings, toy_examples, write_corpus

SHORT = ["--config", "demo", *settings(max_steps=30, evaluate_every=10)]


@pytest.fixture(params=["pretrain-slm", "train-supervised", "train-policy", "train-policy --policy birnn-chain"])
def command(request, toy, toy_slm, toy_policy):
    extra = ["--slm", toy_slm, "--init", toy_policy] if "train-policy" in request.param else []
    return [*request.param.split(), *SHORT, "--data", toy, *extra]


def model_bytes(run):
    return Path(run, MODEL_FILE).read_bytes()


def disturb_at(monkeypatch, progress, action):
    real = LanguageModelling.forward

    def forward(self, step):
        if step.progress >= progress:
            action(self)
        return real(self, step)

    monkeypatch.setattr(LanguageModelling, "forward", forward)


@pytest.mark.parametrize("config", sorted(path.stem for path in (REPOSITORY / "configs").glob("*.yaml")))
def test_shipped_configs_are_valid(config):
    sections = read_config(config)
    for kind in (PretrainConfig, SupervisedConfig, ReinforceConfig):
        validate(kind, sections[kind.section], config)
    policy_settings(sections["supervised"]["policy"] or "birnn", sections["supervised"]["network"])
    for job in plan(sections, Path()) if "experiment" in sections else ():
        if job.config.section == "supervised":
            assert policy_settings(job.config.policy or "birnn", job.config.network)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("pretrain-slm --set learning_rat=1", "did you mean learning_rate?"),
        ("pretrain-slm --set network.hiden_size=1", "did you mean network.hidden_size?"),
        ("train-supervised --set network.hiden_size=1", "did you mean hidden_size?"),
        ("train-policy --set samples=1", "needs samples=2"),
        ("train-policy --set weights.slmm=1", "weight for slmm"),
        ("train-policy --reward smm", "unknown reward term"),
        ("pretrain-slm --set batch_size=-3", "batch_size=-3"),
        ("pretrain-slm --config nope", "no config nope"),
        ("pretrain-slm --data missing.txt", "missing.txt does not exist"),
        ("pretrain-slm --device cuda:99", "cuda:99 is not available"),
        ("pretrain-slm --resume", "no unfinished run"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(arguments, message):
    assert message in refusal(*arguments.split())
    assert not Path("runs").exists()


def test_a_stopped_run_resumes_exactly(command):
    rlc(*command, "--out", "whole")
    assert "Out of time" in rlc(*command, "--out", "parts", "--max-minutes", 0).stderr
    assert "already exists" in refusal(*command, "--out", "parts")
    rlc(*command, "--out", "parts", "--resume", "--max-minutes", 0)
    rlc(command[0], "--out", "parts", "--resume")
    assert model_bytes("parts") == model_bytes("whole")
    assert [row["step"] for row in read_metrics(Path("parts"))][-3:] == [
        row["step"] for row in read_metrics(Path("whole"))
    ][-3:]


def test_mixed_precision_follows_the_float32_run(command, monkeypatch):
    """The CPU's autocast stands in for the GPU's."""
    short = [*command, *settings(max_steps=3, log_every=1)]
    rlc(*short, "--out", "plain")
    monkeypatch.setattr(loop, "mixed_precision", lambda _: torch.autocast("cpu", torch.bfloat16))
    rlc(*short, "--out", "mixed")
    tag = "rollout/reward" if command[0] == "train-policy" else "train/loss"
    plain, mixed = ([row[tag] for row in read_metrics(Path(run)) if tag in row] for run in ("plain", "mixed"))
    assert mixed != plain
    assert mixed == pytest.approx(plain, rel=0.02)


def test_a_run_stopped_in_its_warm_start_resumes(toy, toy_slm):
    command = ["train-policy", *SHORT, "--data", toy, "--slm", toy_slm]
    rlc(*command, "--out", "whole")
    rlc(*command, "--out", "runs/parts", "--max-minutes", 0)
    rlc("train-policy", "--resume")
    assert model_bytes("runs/parts") == model_bytes("whole")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_saves(toy, monkeypatch, number):
    disturb_at(monkeypatch, 0.5, lambda _: monkeypatch.undo() or signal.raise_signal(number))
    out = Path("run").resolve()
    rlc("pretrain-slm", *SHORT, "--data", toy, "--out", out, code=128 + number)
    assert 15 < read_header(out / CHECKPOINT_FILE)["progress"]["step"] < 20


def test_sigkill_during_a_checkpoint_loses_nothing(toy):
    die_in_the_third_checkpoint = """
import os, pathlib, signal
from rl_compress.cli import main
real, written = pathlib.Path.write_bytes, []
def write_half(path, data):
    written.extend([path] * ("checkpoint" in path.name))
    if len(written) == 3:
        real(path, data[: len(data) // 2])
        os.kill(os.getpid(), signal.SIGKILL)
    return real(path, data)
pathlib.Path.write_bytes = write_half
main()"""
    command = ["train-supervised", *SHORT, "--data", str(toy)]
    killed = subprocess.run(
        [sys.executable, "-c", die_in_the_third_checkpoint, *command, "--out", "killed"], capture_output=True
    )
    assert killed.returncode == -signal.SIGKILL
    assert "from step 10" in rlc("train-supervised", "--resume", "--out", "killed").stderr
    rlc(*command, "--out", "whole")
    assert model_bytes("killed") == model_bytes("whole")
    assert not list(Path("killed").glob("*.partial"))


def test_resuming_checks_data_evaluator_and_settings(toy, toy_slm, toy_policy):
    models = "--slm", toy_slm, "--init", toy_policy
    rlc("train-policy", *SHORT, "--data", toy, *models, "--out", "run", "--max-minutes", 0)
    other = write_corpus(Path("other"), toy_examples(200, seed=5))
    resume = ["train-policy", "--resume", "--out", "run"]
    assert "its data has changed" in refusal(*resume, "--data", other)
    assert "its evaluator has changed" in refusal(*resume, "--slm", "bundled")
    assert "it began with 0.1" in refusal(*resume, "--set", "kl_weight=3")


def test_a_non_finite_loss_keeps_the_last_good_checkpoint(toy, monkeypatch):
    disturb_at(monkeypatch, 0.5, lambda task: task.model.mix.bias.data.fill_(float("nan")))
    assert "not finite at step 16" in refusal("pretrain-slm", *SHORT, "--data", toy, "--out", "run")
    assert run_info(Path("run"))["step"] == 10
    assert all(tensor.isfinite().all() for tensor in read_tensors(Path("run", CHECKPOINT_FILE)).values())


def test_a_full_disk_keeps_the_last_checkpoint(toy, monkeypatch):
    def no_space(path, data):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device", str(path))

    with monkeypatch.context() as patch:
        disturb_at(patch, 0.5, lambda _: patch.setattr(Path, "write_bytes", no_space))
        assert "No space left" in refusal("pretrain-slm", *SHORT, "--data", toy, "--out", "run")
    assert "from step 10" in rlc("pretrain-slm", "--resume", "--out", "run").stderr


def test_two_commands_cannot_share_a_run(toy):
    with exclusive(Path("run")):
        assert "another command" in refusal("pretrain-slm", *SHORT, "--data", toy, "--out", "run")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "upgrade rl-compress"),
        ({"policy": "os:getcwd"}, "--trust-code"),
        ({"role": "evaluator"}, "not the policy"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(toy_policy, change, message):
    path = toy_policy / MODEL_FILE
    save_file(read_tensors(path), "model.safetensors", {"rl_compress": json.dumps(read_header(path) | change)})
    assert message in refusal("compress", "--model", "model.safetensors", "Cats sleep.")


def test_truncated_or_pickled_weights_are_refused(toy_policy):
    class Trap:
        def __reduce__(self):
            return Path("sprung").touch, ()

    shutil.copytree(toy_policy, "run")
    Path("run", MODEL_FILE).write_bytes(model_bytes(toy_policy)[:-100])
    assert "damaged" in refusal("compress", "--model", "run", "Cats sleep.")
    torch.save(Trap(), Path("run", MODEL_FILE))
    assert "damaged" in refusal("compress", "--model", "run", "Cats sleep.")
    assert not Path("sprung").exists()


def test_another_parser_is_warned_of(toy_policy):
    path = toy_policy / MODEL_FILE
    save_weights(Path("model.safetensors"), read_tensors(path), read_header(path) | {"parser": "other-1.0"})
    assert "trained on parses by other-1.0" in rlc("compress", "--model", "model.safetensors", "Cats sleep.").stderr


def test_help_needs_no_torch_and_a_prepared_corpus_no_spacy(toy):
    script = f"""
import sys
from rl_compress.cli import rlc
rlc.main(["--help"], standalone_mode=False)
assert not {{"torch", "numpy", "spacy"}} & set(sys.modules)
for name in ("spacy", "transformers"):
    sys.modules[name] = None
rlc.main(["train-policy", "--config", "demo", "--data", {str(toy)!r}, "--set", "max_steps=2"], standalone_mode=False)"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_a_batch_that_is_split_for_memory_gives_the_same_update(toy, monkeypatch):
    arguments = "pretrain-slm", "--config", "demo", "--data", toy, *settings(max_steps=3)
    rlc(*arguments, "--out", "whole")
    monkeypatch.setattr(loop, "_MOST_TOKENS_AT_ONCE", 0.3)
    rlc(*arguments, "--out", "split")
    whole, split = (read_tensors(Path(run, MODEL_FILE)) for run in ("whole", "split"))
    assert all(torch.allclose(whole[name], split[name], atol=1e-4) for name in whole)
