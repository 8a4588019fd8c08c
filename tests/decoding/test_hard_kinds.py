"""Model-written sentences of kinds that are easy to falsify, through the large bundled model."""

import statistics
from pathlib import Path

import pytest

import rl_compress

from support import json_lines

CASES = json_lines(Path(__file__).with_name("hard-kinds.jsonl").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def results():
    compressor = rl_compress.load("bundled-large")
    return [compressor.compress(case["text"], **case.get("options", {})) for case in CASES]


def passes(case, output):
    def holds(phrase):
        return phrase.lower() in output.lower()

    keeps_enough = "if_kept" not in case or not holds(case["if_kept"]) or any(map(holds, case["then_kept"]))
    return (
        keeps_enough
        and all(map(holds, case.get("must_contain", [])))
        and not any(map(holds, case.get("must_not_contain", [])))
    )


@pytest.mark.parametrize("kind", sorted({case["kind"] for case in CASES}))
def test_no_output_is_falsified(results, kind):
    pairs = zip(CASES, results, strict=True)
    assert [result.text for case, result in pairs if case["kind"] == kind and not passes(case, result.text)] == []


def test_it_does_not_pass_by_keeping_everything(results):
    assert statistics.fmean(result.ratio for result in results) < 0.85
