import json
import re
import shutil
from pathlib import Path
from statistics import fmean

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from rl_compress.data.corpus import Example
from rl_compress.models.files import MODEL_FILE, read_header
from rl_compress.policies.algorithms.reinforce import advantages_of
from rl_compress.training.curves import read_metrics

from support import refusal, rlc, run_info, settings, toy_examples, write_corpus


def reinforce(toy, out, *arguments, **values):
    rlc("train-policy", "--config", "demo", "--data", toy, "--out", out, *arguments, *settings(**values))
    return Path(out)


def curve(run, tag):
    return [row[tag] for row in read_metrics(run) if tag in row]


def test_baselines_by_hand():
    rewards = torch.tensor([[1.0, 2.0, 6.0]])
    assert advantages_of(rewards, "leave-one-out").tolist() == [[-3.0, -1.5, 4.5]]
    assert advantages_of(rewards, "self-critical").tolist() == [[-5.0, -4.0]]


@pytest.mark.parametrize(
    ("policy", "baseline"), [("birnn", "leave-one-out"), ("birnn", "self-critical"), ("birnn-chain", "leave-one-out")]
)
def test_it_learns_a_toy_task_from_reward_alone(toy, policy, baseline):
    small = {"policy": policy, "network__hidden_size": 16, "network__layers": 1, "max_steps": 40}
    run = reinforce(
        toy, "run", "--reward", "f1", "--init", "random", baseline=baseline, kl_weight=0, learning_rate=0.01, **small
    )
    first, *_, last = curve(run, "eval/f1")
    assert first < 0.8 < 0.97 < last


@pytest.mark.parametrize(
    ("form", "tag"), [({}, "rollout/objective"), ({"fluency": "mean", "length": "rcr"}, "rewards/slm/mean")]
)
def test_the_evaluator_teaches_the_policy(toy, toy_slm, form, tag):
    values = {"network__hidden_size": 16, "max_steps": 30, "kl_weight": 0, "learning_rate": 0.01, "weights__slm": 1}
    points = curve(reinforce(toy, "run", "--slm", toy_slm, "--init", "random", **values, **form), tag)
    assert min(points[-3:]) > points[0] + 0.2 * abs(points[0])


@pytest.mark.parametrize("target", [0.4, 0.8])
def test_the_price_holds_the_mean_length(toy, toy_slm, target):
    values = {"network__hidden_size": 8, "network__layers": 1, "target_ratio": target, "learning_rate": 0.01}
    values |= {"max_steps": 80, "evaluate_every": 80}
    ratios = curve(reinforce(toy, "run", "--slm", toy_slm, "--init", "random", **values), "rollout/ratio")
    assert fmean(ratios[-20:]) == pytest.approx(target, abs=0.07)


def test_the_kl_penalty_holds_the_policy_near_its_start(toy, toy_policy):
    def final_kl(weight):
        values = {"kl_weight": weight, "learning_rate": 0.01, "max_steps": 20, "entropy_weight": 0.5}
        return curve(reinforce(toy, f"run{weight}", "--reward", "ratio", "--init", toy_policy, **values), "train/kl")[
            -1
        ]

    assert final_kl(10) < final_kl(0) / 5


def test_a_seed_fixes_the_result(toy, toy_slm, toy_policy):
    def weights(out, seed):
        run = reinforce(toy, out, "--slm", toy_slm, "--init", toy_policy, "--seed", seed, max_steps=4, select_by="last")
        return (run / MODEL_FILE).read_bytes()

    assert weights("a", 1) == weights("b", 1) != weights("c", 2)


def test_bare_commands_say_what_they_chose_and_log_every_curve():
    first = rlc("pretrain-slm", "--config", "demo", *settings(max_steps=5))
    second = rlc("train-policy", "--reward", "slm", "--config", "demo", *settings(max_steps=4))
    assert "bundled sample" in first.stderr
    assert f"passing over {first.stdout.strip()}, which was trained for only 5 steps" in second.stderr
    assert "Evaluator: bundled" in second.stderr
    assert "Warm start: no --init, so training birnn-chain" in second.stderr
    assert re.search(r"before +after\nobjective( +-?\d\.\d+){2}", second.stderr)
    tags = EventAccumulator(f"{second.stdout.strip()}/tensorboard").Reload().Tags()
    expected = "rollout/reward rollout/ratio rewards/slm/mean rewards/ratio/mean train/entropy train/kl eval/f1"
    expected += " rollout/objective rewards/seams/mean train/length_price"
    assert {*expected.split(), "time/episodes_per_second"} <= set(tags["scalars"])
    assert tags["tensors"] == ["eval/samples/text_summary"]


def test_a_well_trained_evaluator_under_runs_is_used(toy, toy_slm, toy_policy):
    shutil.copytree(toy_slm, "runs/mine")
    Path("runs/mine/run.json").write_text(json.dumps(run_info(toy_slm) | {"step": 3000}))
    assert (
        "Evaluator: runs/mine"
        in rlc("train-policy", "--data", toy, "--init", toy_policy, *settings(max_steps=1)).stderr
    )


def test_without_references_the_teacher_gives_the_warm_start(toy_slm):
    unlabelled = write_corpus(Path("corpus"), [Example(example.sentence) for example in toy_examples(100)])
    run = reinforce(unlabelled, "run", "--slm", toy_slm, max_steps=2)
    assert run_info(run / "warm-start")["metrics"]["eval/teacher_f1"] > 0.9
    assert "needs references" in refusal("train-policy", "--reward", "f1", "--data", unlabelled)


def test_the_words_only_reward_needs_a_words_only_evaluator(toy, toy_slm, toy_policy):
    assert "network.syntax=false" in refusal("train-policy", "--reward", "lm", "--slm", toy_slm, "--data", toy)
    rlc(
        "pretrain-slm",
        "--config",
        "demo",
        "--data",
        toy,
        "--out",
        "runs/words",
        *settings(network__syntax=False, max_steps=2),
    )
    shutil.copytree(toy_slm, "runs/newer", copy_function=shutil.copy)
    assert curve(reinforce(toy, "run", "--reward", "lm", "--init", toy_policy, max_steps=2), "rewards/lm/mean")


@pytest.mark.parametrize(("asked", "name"), [((), "parsing-chain"), (("--policy", "birnn"), "birnn")])
def test_the_bundled_policy_can_be_adapted_as_a_chain_or_a_tagger(toy, asked, name):
    start = "--config", "adapt-offline", "--init", "bundled", "--slm", "bundled", *asked
    rlc("train-policy", *start, "--data", toy, "--out", "run", *settings(max_steps=1, dev_sentences=4))
    assert read_header(Path("run", MODEL_FILE))["policy"] == name
