from pathlib import Path

import huggingface_hub
import yaml

from rl_compress.evaluation.experiment import plan
from rl_compress.evaluation.figures import reward_figures
from rl_compress.training.config import read_config

from support import refusal, rlc, settings


def test_a_runs_folder_can_be_uploaded_and_used_by_name(toy, toy_policy, toy_slm, toy_judge, monkeypatch):
    hub = {"me/policy": toy_policy, "me/slm": toy_slm, "me/judge": toy_judge}

    def download(repository, file, revision):
        if repository not in hub:
            raise FileNotFoundError("no such repository")
        return hub[repository] / file

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    models = "--init", "hf:me/policy", "--slm", "hf:me/slm", "--reward-model", "hf:me/judge"
    rlc("train-policy", "--reward", "slm+judge", *models, "--data", toy, "--out", "run", *settings(max_steps=1))
    assert rlc("compress", "--model", "hf:me/policy", "big cats see owls").stdout
    assert "cannot fetch hf:me/other" in refusal("compress", "--model", "hf:me/other", "cats see owls")
    _, tags, card = Path("run/README.md").read_text().split("---\n")
    assert yaml.safe_load(tags)["library_name"] == "rl-compress"
    assert "reward: slm+judge" in card
    assert str(toy.parent) not in card


def test_a_sweeps_folders_say_what_varies_and_older_ones_are_found(toy):
    system = {"trainer": "supervised", "grid": {"network.dropout": [0.1], "policy": ["birnn"]}}
    sections = {"experiment": {"data": [str(toy)], "systems": {"tagger": system}}}
    [job] = plan(sections, Path("runs"))
    assert job.folder.name.startswith("tagger-network.dropout=0.1-policy=birnn-seed0-")
    older = Path("runs", job.folder.name.replace("-network.dropout=0.1-policy=birnn", ""))
    older.mkdir(parents=True)
    assert plan(sections, Path("runs"))[0].folder == older


def test_each_systems_curves_are_drawn_apart(confident_policy, toy_policy):
    figures = reward_figures({"a": [confident_policy] * 2, "supervised": [toy_policy], "b": [confident_policy]})
    assert [figure.get_suptitle() for figure in figures] == ["a (mean and range of 2 seeds)", "b"]
    assert all(len(axes.lines) == len(axes.collections) == 1 for axes in figures[0].axes)


def test_extends_drops_another_policys_network():
    Path("mine.yaml").write_text("extends: demo\nsupervised: {policy: bert}")
    assert "network" not in read_config("mine.yaml")["supervised"]


def test_a_flag_for_reading_leaves_the_other_settings_for_it():
    Path("pairs.csv").write_bytes(
        ("long,compression\n" + "The café closed today.,The café closed.\n" * 9).encode("cp1252")
    )
    reading = "--encoding", "cp1252", *settings(read__text_field="long", max_steps=1)
    assert "9 of 9 references" in rlc("train-supervised", "--config", "demo", "--data", "pairs.csv", *reading).stderr


def test_resuming_notices_changed_plug_in_code(toy, toy_policy):
    Path("mine.py").write_text("def term(episodes):\n    return episodes.ratios\n")
    command = "train-policy", "--reward", "mine.py:term", "--data", toy, "--init", toy_policy, "--out", "run"
    rlc(*command, "--max-minutes", 0)
    Path("mine.py").write_text("def term(episodes):\n    return 1 - episodes.ratios\n")
    assert "plug-in mine.py:term has changed" in refusal(*command, "--resume")
