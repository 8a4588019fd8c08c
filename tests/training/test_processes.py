"""Two CPU processes under torchrun, on the loopback address."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import torch

from rl_compress.models.files import MODEL_FILE
from rl_compress.training.curves import read_metrics
from rl_compress.training.weights import read_tensors

from support import rlc, run_info, settings

# Runs several commands in one launch. With KILL_AT, every process dies at that step.
SCRIPT = """
import os, signal, sys
from rl_compress.cli import rlc
from rl_compress.training import loop
real = loop.learning_rate
def learning_rate(config, step, steps):
    if step == int(os.environ.get("KILL_AT", -1)):
        os.kill(os.getpid(), signal.SIGKILL)
    return real(config, step, steps)
loop.learning_rate = learning_rate
for command in sys.argv[1:]:
    rlc.main(command.split("|"), standalone_mode=False)
"""
# 180 sentences in batches of 179: shards of 90 and 89, then a batch that leaves one process with nothing.
UNEVEN = ["--config", "demo", "--device", "cpu", *settings(batch_size=179, max_steps=6, evaluate_every=2, log_every=1)]


def torchrun(*commands, **environment):
    Path("script.py").write_text(SCRIPT)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    arguments = ["|".join(map(str, command)) for command in commands]
    environment = os.environ | {"GLOO_SOCKET_IFNAME": "lo" if sys.platform == "linux" else "lo0"} | environment
    return subprocess.run(
        [*launch, "script.py", *arguments], capture_output=True, text=True, timeout=240, env=environment
    )


def assert_same_run(first, second):
    one, two = (read_tensors(Path(run, MODEL_FILE)) for run in (first, second))
    assert run_info(Path(first))["metrics"]["step"] > 0
    for name in one:
        assert torch.allclose(one[name], two[name], atol=2e-4), name
    for tag in ("train/loss", "train/length_price"):
        one, two = (
            torch.tensor([row[tag] for row in read_metrics(Path(run)) if tag in row]) for run in (first, second)
        )
        assert torch.allclose(one, two, atol=1e-4), tag


def test_two_processes_equal_one_and_survive_a_kill(toy, toy_slm, toy_judge, styled_policy):
    start = ["--slm", toy_slm, "--init", "random", *settings(select_by="last", network__hidden_size=8)]
    judged = ["--reward", "slm+judge", "--slm", toy_slm, "--reward-model", toy_judge, "--init", styled_policy]
    commands = {
        "lm": ["pretrain-slm", *UNEVEN, "--data", toy],
        "supervised": ["train-supervised", *UNEVEN, "--data", toy],
        "policy": ["train-policy", *UNEVEN, "--data", toy, *start],
        "grpo": ["train-policy", *UNEVEN, "--data", toy, *start, "--algorithm", "grpo"],
        "best-of-k": ["train-policy", *UNEVEN, "--data", toy, *start, "--algorithm", "best-of-k"],
        "judged": ["train-policy", *UNEVEN, "--data", toy, *judged, *settings(select_by="last")],
        "judge": ["train-judge", *UNEVEN, "--data", toy_judge.parent / "judged.jsonl", "--init", toy_judge],
    }
    assert torchrun(commands["lm"], KILL_AT="3").returncode != 0
    [killed] = Path("runs").iterdir()  # both processes chose the same folder
    killed.rename("lm-two")
    assert run_info(Path("lm-two"))["step"] == 2
    result = torchrun(*([*command, "--out", f"{name}-two", "--resume"] for name, command in commands.items()))
    assert result.returncode == 0, result.stderr[-3000:]
    assert result.stdout.split() == [f"{name}-two" for name in commands]  # one writer
    assert result.stderr.count("Held out") == len(commands)
    for name, command in commands.items():
        rlc(*command, "--out", f"{name}-one")
        assert_same_run(f"{name}-one", f"{name}-two")
