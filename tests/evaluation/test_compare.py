import csv
import io
import json
import shutil
from pathlib import Path

import pytest
import yaml

from rl_compress.training.datasets import sample_file

from support import PUBLIC_DATA, REPOSITORY, needs_public_data, refusal, rlc

NO_JUDGE = "--reward-model", "none"  # its encoder is most of a comparison's time


def compared(*arguments):
    return json.loads(rlc("compare", *arguments, "--format", "json").stdout)


@needs_public_data
def test_the_oracle_wins_on_f1_loses_on_grammar_and_is_warned_of():
    peers = [PUBLIC_DATA / "peers" / name for name in ("bert-uni.txt", "bert-bi-tf.txt")]
    report = compared("--data", PUBLIC_DATA / "google/test-tokens.jsonl", *peers, "--worst", 200, *NO_JUDGE)
    differences = report["systems"][1]["differences"]
    assert differences["f1"]["interval"][0] > 0 > differences["grammar"]["interval"][1]
    assert "bert-bi-tf beats bert-uni on F1" in report["warnings"][0]
    grammar = report["worst"]["others"]["bert-bi-tf"]["grammar"]
    assert grammar["worsens"] > grammar["improves"]


def test_seeds_are_averaged_and_every_format_holds_the_figures():
    arguments = ["--data", sample_file(), "references", "a_b&c=keep-all,first-n", "keep-all", "first-n", "--published"]
    arguments += NO_JUDGE
    report = compared(*arguments)
    best, both, first, second = report["systems"]
    assert (best["f1"], both["seeds"]) == (1, 2)
    assert both["f1"] == pytest.approx((first["f1"] + second["f1"]) / 2)
    assert both["seed_deviations"]["f1"] == pytest.approx(abs(first["f1"] - second["f1"]) / 2**0.5)
    for format_name, name in (("table", "a_b&c"), ("markdown", "| a_b&c |"), ("latex", r"a\_b\&c &")):
        measured, _, published = rlc("compare", *arguments, "--format", format_name).stdout.partition("Published")
        assert name in measured
        assert f"{both['f1']:.3f}" in measured
        assert "BERTUni" in published
        assert "BERTUni" not in measured
    rows = list(csv.DictReader(io.StringIO(rlc("compare", *arguments, "--format", "csv").stdout)))
    assert float(rows[1]["f1"]) == both["f1"]


def test_with_no_references_lengths_are_matched_and_shared_judges_are_named():
    Path("news.txt").write_text(
        "".join(line.partition("\t")[0] + "\n" for line in sample_file().read_text().splitlines()[1:])
    )
    report = compared("--data", "news.txt", "ilp", "bundled")
    first, second = report["systems"]
    assert first["f1"] is None
    assert first["compression_ratio"] == pytest.approx(second["compression_ratio"], abs=0.06)
    assert any("bundled was trained against" in note for note in report["notes"])


def test_an_experiment_trains_only_what_has_changed(toy):
    shutil.copy(REPOSITORY / "examples/short_words_reward.py", "mine.py")
    systems = {
        "start": {"trainer": "supervised", "settings": {"max_steps": 2}},
        "tuned": {
            "trainer": "reinforce",
            "settings": {"init": "@start", "reward": "mine.py:ShortWords", "max_steps": 1},
            "grid": {"kl_weight": [0, 1]},
        },
    }
    Path("trial.yaml").write_text(
        yaml.safe_dump({"extends": "demo", "experiment": {"data": [str(toy)], "seeds": [0, 1], "systems": systems}})
    )
    arguments = ["--experiment", "trial.yaml", "--data", toy]

    def to_train(*extra):
        return [
            line.startswith("train") for line in rlc("compare", *arguments, *extra, "--dry-run").stdout.splitlines()
        ]

    assert to_train() == [True] * 6
    assert not Path("runs").exists()
    rows = compared(*arguments)["systems"]
    assert [(row["system"], row["seeds"]) for row in rows] == [
        ("start", 2),
        ("tuned kl_weight=0", 2),
        ("tuned kl_weight=1", 2),
    ]
    assert to_train() == [False] * 6
    assert to_train("--set", "supervised.batch_size=3") == [True] * 6
    Path("mine.py").write_text(Path("mine.py").read_text().replace("= 9", "= 4"))
    assert to_train() == [False] * 2 + [True] * 4


def test_an_unknown_system():
    assert "not a run, a file of predictions" in refusal("compare", "--data", sample_file(), "nope")
