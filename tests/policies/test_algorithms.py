from pathlib import Path
from types import SimpleNamespace

import pytest
import torch

from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.algorithms.grpo import grpo
from rl_compress.policies.algorithms.watchdog import warnings_in
from rl_compress.training.curves import read_metrics

from support import refusal, rlc, run_info, settings


def train(toy, *arguments, **values):
    small = {"network__hidden_size": 16, "network__layers": 1, "kl_weight": 0, "learning_rate": 0.01, "max_steps": 40}
    start = "--config", "demo", "--data", toy, "--out", "run", "--init", "random"
    return rlc("train-policy", *start, *arguments, *settings(**small | {"evaluate_every": 40} | values))


@pytest.mark.parametrize("algorithm", ["grpo", "best-of-k"])
@pytest.mark.parametrize("policy", ["birnn", "birnn-chain", "lstm"])  # one for each distribution
def test_it_learns_a_toy_task_from_reward_alone(toy, algorithm, policy):
    said = train(toy, "--reward", "f1", "--algorithm", algorithm, "--policy", policy, max_steps=30).stderr
    curves = read_metrics(Path("run"))
    first, *_, last = (row["eval/f1"] for row in curves if "eval/f1" in row)
    assert first < 0.85 < 0.95 < last
    assert any(row.get("train/approx_kl", 0) > 0 for row in curves) == (algorithm == "grpo")
    assert "gamed" not in said


def test_grpo_stops_pushing_a_sample_that_has_moved_far_enough():
    episodes = SimpleNamespace(
        rewards=SimpleNamespace(objective=torch.tensor([[1.0, 1.0, 0.0, 0.0]])), drawn_log_probs=0
    )
    log_probs = torch.tensor([[1.1, 1.3, 1.3, 0.7]]).log().requires_grad_()
    gain = grpo(episodes, log_probs, ReinforceConfig())
    gain.values.sum().backward()
    assert log_probs.grad.sign().tolist() == [[1, 0, -1, 0]]
    assert gain.curves["train/clip_fraction"].tolist() == [[0, 1, 1, 1]]


def test_a_collapse_is_reported_once_and_recorded(toy):
    Path("mine.py").write_text("def more(episodes):\n    return episodes.ratios\n")
    said = train(toy, "--reward", "mine.py:more", "--policy", "birnn", evaluate_every=10, learning_rate=0.03).stderr
    assert said.count("collapsed to keeping everything") == 1
    assert "+ratio" in run_info(Path("run"))["warnings"]["all"]


def curves_of(objectives, intact=(0.8, 0.8), entropy=2.0, ratio=0.5):
    steps = [
        {"rollout/objective": value, "rollout/ratio": ratio, "train/entropy": entropy, "train/kl": 1}
        for value in objectives
    ]
    first, last = (
        {"step": 0, "eval/objective": objectives[at], "eval/intact": intact[at], "eval/ratio": ratio} for at in (0, -1)
    )
    return [first, *steps, last]


RISING, LEVEL = [step / 10 for step in range(12)], [0.5, 0.52, 0.48] * 4


@pytest.mark.parametrize(
    ("curves", "reward", "kinds"),
    [
        (curves_of(RISING), "slm", []),
        (curves_of(LEVEL), "slm", ["flat"]),
        (curves_of(RISING, entropy=0.01), "slm", ["entropy"]),
        (curves_of(RISING, ratio=0.02), "slm", ["none"]),
        (curves_of(RISING, intact=(0.8, 0.4)), "slm", ["gamed"]),
        (curves_of(RISING, intact=(0.8, 0.4)), "slm+structure", []),
    ],
)
def test_what_the_watchdog_sees(curves, reward, kinds):
    assert list(warnings_in(curves, ReinforceConfig(reward=reward))) == kinds


def test_settings_that_could_do_nothing_are_refused(toy, toy_policy):
    arguments = "train-policy", "--reward", "ratio", "--data", toy, "--init", toy_policy
    assert "sees the ratio" in refusal(*arguments, *settings(ratio_share=0.5))
    assert "baseline is for reinforce" in refusal(*arguments, "--algorithm", "grpo", *settings(baseline="none"))
