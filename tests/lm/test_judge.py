import json
from pathlib import Path

import pytest
import torch

from rl_compress.data.judgements import load_judgements
from rl_compress.data.padding import pad
from rl_compress.data.records import ReadOptions
from rl_compress.lm import hub, word_encoder
from rl_compress.lm.judge import Judge
from rl_compress.training.device import CPU

from support import refusal, rlc, run_info, write_rows

TEXT = "So, the nurse sold the hall today."


def judged(*arguments):
    return json.loads(rlc("score", "--format", "jsonl", *arguments).stdout)


def test_it_learns_what_its_judgements_accept(toy_judge):
    assert run_info(toy_judge)["metrics"]["eval/auc"] > 0.9
    good, bad = (
        judged("--reward-model", toy_judge, TEXT, output) for output in ("The nurse sold the hall.", "The sold.")
    )
    assert good["judge"] > 0.7 > 0.3 > bad["judge"]
    assert good["seams"] < bad["seams"]


def test_a_verdict_does_not_depend_on_the_other_masks_or_sentences(toy_judge, parser):
    judge, sentences = (
        Judge.load(toy_judge),
        parser.parse([TEXT, "The very old shop on the corner did not open on Monday."]),
    )
    masks = torch.rand(2, 5, len(sentences[1]), generator=torch.Generator().manual_seed(0)) < 0.7
    masks &= pad([[True] * len(sentence) for sentence in sentences], CPU, bool)[:, None]
    together = judge.acceptable(sentences, judge.evaluator.read(sentences, masks))
    alone = judge.acceptable(sentences[:1], judge.evaluator.read(sentences[:1], masks[:1, 3:4, : len(sentences[0])]))
    assert alone.item() == pytest.approx(together[0, 3].item(), abs=1e-4)


def test_the_bundled_judge_knows_a_broken_output():
    text = "The new rules, which come into force in May, prevent landlords from raising rents more than once a year."
    outputs = (
        "The new rules prevent landlords from raising rents more than once a year.",
        "The new rules prevent landlords.",
    )
    good, bad = (judged(text, output)["judge"] for output in outputs)
    assert good > 0.6 > 0.4 > bad


def test_offline_the_judge_is_left_out_with_a_notice(monkeypatch):
    def offline(kind, name):
        raise hub.ModelUnavailable(f"cannot load {name}")

    monkeypatch.setattr(word_encoder, "from_pretrained", offline)
    result = rlc("score", "--format", "jsonl", TEXT, "The nurse sold the hall.")
    assert "Leaving out the score `judge`" in result.stderr
    assert {"grammar", "seams"} <= (scores := json.loads(result.stdout)).keys() and "judge" not in scores


@pytest.mark.parametrize(
    ("header", "good", "bad"),
    [
        ("grammatical (1 or 0),faithful (1 or 0),informative (1 or 0)", "1,Yes,TRUE", "1,0,1.0"),
        ("readability (1-5),informativeness (1-5)", "5,4", "5,3"),
        ("errors (none or any of: finish)", "none", "stitch"),
    ],
)
def test_every_kind_of_filled_sheet_gives_judgements(header, good, bad):
    rows = [("The nurse sold the hall.", good), ("The nurse sold.", bad), ("The hall.", "," * good.count(","))]
    lines = [f"item,text,compression,{header}", *(f'x,"{TEXT}",{output},{marks}' for output, marks in rows)]
    Path("sheet.csv").write_text("\r\n".join(lines), encoding="utf-8-sig")
    _, found = load_judgements(["sheet.csv"], None, ReadOptions())
    assert [(sum(each.mask), each.is_acceptable) for each in found[TEXT]] == [(6, True), (4, False)]


def test_bad_judgements_are_refused_by_line():
    write_rows("odd.jsonl", [{"text": TEXT, "compression": "The nurse.", "faithful": "maybe"}])
    assert "odd.jsonl, line 1: a mark is 1 for yes or 0 for no" in refusal("train-judge", "--data", "odd.jsonl")
    write_rows("plain.jsonl", [{"text": TEXT, "compression": "The nurse."}])
    assert "holds no judgements" in refusal("train-judge", "--data", "plain.jsonl")


def test_a_sheet_of_marks_goes_out_and_comes_back(toy):
    rlc(
        "ratings", "export", "--data", toy, "keep-all", "first-n", "--kind", "marks", "--sentences", 5, "--out", "s.csv"
    )
    header, *rows = Path("s.csv").read_text(encoding="utf-8").splitlines()
    filled = [
        row.removesuffix(",,,") + (",1,1,1" if row.split(",")[1] == row.split(",")[2] else ",0,1,0") for row in rows
    ]
    Path("s.csv").write_text("\n".join([header, *filled]), encoding="utf-8")
    results = json.loads(rlc("ratings", "import", "s.csv", "--key", "s.key.json", "--format", "json").stdout)["results"]
    assert results["acceptable"]["means"]["keep-all"]["mean"] == 1 > results["acceptable"]["means"]["first-n"]["mean"]


def test_a_blank_line_or_bare_punctuation_is_scored_too():
    assert len(rlc("score", "--format", "jsonl", input="The bridge closed.\n\n...\n").stdout.splitlines()) == 3
