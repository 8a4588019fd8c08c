"""Styles, confidence and alternatives, on chain policies trained here."""

import csv
import json

import pytest

import rl_compress
from rl_compress.policies.registry import load_policy

from support import refusal, rlc, settings, toy_judgements, toy_sentences, write_rows

TEXT = "So, the nurse sold the hall today."
TIGHT, LIGHT = "The nurse sold the hall.", "The nurse sold the hall today."


def test_each_named_field_is_a_style_and_the_first_is_the_default(styled_policy, toy_policy):
    compressor = rl_compress.load(styled_policy)
    assert [compressor.compress(TEXT, style=style).text for style in (None, "tight", "light")] == [TIGHT, TIGHT, LIGHT]
    assert (
        rlc("compress", "--model", styled_policy, "--decoder", "threshold", "--style", "light", TEXT).stdout
        == LIGHT + "\n"
    )
    assert "its styles are tight, light" in refusal("compress", "--model", styled_policy, "--style", "news", TEXT)
    assert "it has no styles" in refusal("compress", "--model", toy_policy, "--style", "tight", TEXT)


def test_a_student_learns_every_style_of_its_teacher(styled_policy):
    data = styled_policy.parent / "styles.jsonl"
    models = "--policy", "birnn-chain", "--teacher", styled_policy
    rlc("train-supervised", "--config", "demo", *models, "--data", data, "--out", "run", *settings(max_steps=40))
    assert [rl_compress.load("run").compress(TEXT, style=style).text for style in ("tight", "light")] == [TIGHT, LIGHT]


def test_rl_holds_the_styles_that_it_does_not_train(confident_policy):
    assert rl_compress.load(confident_policy).compress(TEXT, style="light").text == LIGHT


def test_a_model_without_a_confidence_says_so(styled_policy):
    assert rl_compress.load(styled_policy).compress(TEXT).confidence is None
    assert "no confidence" in refusal("compress", "--model", styled_policy, "--min-confidence", 0.5, TEXT)


def test_confidence_follows_the_judge_and_is_certain_of_the_source(confident_policy):
    compressor = rl_compress.load(confident_policy)
    sound, squeezed, whole = (compressor.compress(TEXT, max_words=limit) for limit in (5, 2, 20))
    assert (sound.text, whole.status) == (TIGHT, "unchanged")
    assert squeezed.confidence + 0.1 < sound.confidence < whole.confidence == 1


@pytest.mark.parametrize("text", [TEXT, f"{TEXT} Well, the coach painted the shop yesterday."])
def test_a_lowest_confidence_backs_off_as_far_as_the_source(confident_policy, text):
    compressor = rl_compress.load(confident_policy)
    floors = 0, 0.3, 0.6, 0.9, 1
    results = [compressor.compress(text, ratio=0.3, min_confidence=floor) for floor in floors]
    assert all(result.confidence >= floor for result, floor in zip(results, floors, strict=True))
    assert [result.ratio for result in results] == sorted(result.ratio for result in results)
    assert (results[0].status, results[-1].status, results[-1].text) == ("ok", "unchanged", text)
    assert compressor.compress(text, max_words=3, min_confidence=0.99).status == "cannot_fit"


@pytest.mark.parametrize("length", [{}, {"ratio": 0.6}, {"max_words": 6}])
def test_alternatives_are_distinct_and_obey_the_request(confident_policy, length):
    result = rl_compress.load(confident_policy).compress(TEXT, keep="hall", alternatives=2, **length)
    texts = [each.text for each in (result, *result.alternatives)]
    assert len(set(texts)) == 3
    assert all("hall" in text and len(text.split()) <= length.get("max_words", 9) for text in texts)
    assert all(0 < each.confidence <= 1 for each in result.alternatives)


def test_an_input_field_keeps_its_name_beside_a_new_output_field(confident_policy):
    write_rows("in.jsonl", [{"text": TEXT, "confidence": "high"}])
    command = "compress", "--model", confident_policy, "--alternatives", 1
    row = json.loads(rlc(*command, "--input", "in.jsonl").stdout)
    assert row["confidence"] == "high" and 0 < row["rlc_confidence"] <= 1
    [cells] = csv.DictReader(rlc(*command, "--format", "csv", TEXT).stdout.splitlines())
    assert cells["alternative_1"] == row["alternatives"][0]["compression"] != cells["compression"]


def test_judgements_calibrate_the_confidence(confident_policy):
    harsh = [row | {"faithful": number % 2 == 0} for number, row in enumerate(toy_judgements(60))]
    data = confident_policy.parent / "styles.jsonl"
    values = settings(epochs=0, judgements=f"[{write_rows('harsh.jsonl', harsh)}]")
    rlc("train-supervised", "--init", confident_policy, "--data", data, "--out", "run", *values)
    before, after = (rl_compress.load(run).compress(TEXT, max_words=5) for run in (confident_policy, "run"))
    assert after.text == before.text
    assert after.confidence == pytest.approx(0.5, abs=0.15) and after.confidence < before.confidence
    assert load_policy("run").judges == load_policy(confident_policy).judges != []


def test_mixed_labels_use_a_reference_where_there_is_one(styled_policy):
    """The references keep the opening, which the teacher drops in both of its styles."""
    rows = [{"text": row["text"], "light": row["text"] if n % 4 else None} for n, row in enumerate(toy_sentences(80))]
    data, values = write_rows("mixed.jsonl", rows), {"teacher": styled_policy, "max_steps": 40, "evaluate_every": 40}

    def lightly(labels):
        start = "--config", "demo", "--policy", "birnn-chain", "--data", data, "--reference-field", "light"
        rlc("train-supervised", *start, "--out", labels, *settings(labels=labels, **values))
        return rl_compress.load(labels).compress(TEXT, style="light").text

    assert (lightly("mixed"), lightly("teacher")) == (TEXT, LIGHT)
