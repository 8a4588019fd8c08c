import json

import numpy as np
import pytest

from rl_compress.auc import roc_auc

from support import PUBLIC_DATA, json_lines, needs_public_data, rlc

# Written and labelled by a model. The public judgements have too few cases of the last three classes.
CASES = [
    ("finish", "The council voted to close the bridge for repairs.", "The council voted to close the."),
    ("finish", "Two firms have applied for a licence to drill.", "two firms have applied for"),
    (
        "stitch",
        "The coach, who joined in May, said the club will sell its stadium.",
        "The coach joined the club will its stadium.",
    ),
    ("p-pron", "The mayor said she will resign in June.", "She will resign."),
    ("info-miss", "The council has approved a plan for 300 new homes near the river.", "The council has approved."),
    ("rd-pron", "Police have released a video that shows the robbery.", "That shows the robbery."),
    ("rd-pron", "The firm opened a plant which makes batteries for buses.", "Which makes batteries."),
    ("rd-pron", "Officers arrested a man who stole two cars.", "who stole two cars ."),
    ("verb-miss", "Crowds watched huge waves along the sea wall.", "Crowds huge waves along the sea wall."),
    ("verb-miss", "The museum opened a new wing on Friday.", "The museum a new wing."),
    ("verb-miss", "The two leaders signed a trade deal in Rome.", "The two leaders a trade deal in Rome."),
    ("mean-change", "The senator did not support the bill.", "The senator did support the bill."),
    ("mean-change", "The company denied that the plant leaked oil.", "The plant leaked oil."),
    ("mean-change", "The port will close if the storm arrives.", "The port will close."),
    ("mean-change", "The owner of the dog bit a police officer.", "The dog bit a police officer."),
    (None, "The council voted on Tuesday to close the old bridge.", "The council voted to close the bridge."),
    (None, "Officials said that heavy snow closed the airport.", "heavy snow closed the airport ."),
]


def scored(*records):
    return json_lines(rlc("score", "--format", "jsonl", input="\n".join(map(json.dumps, records))).stdout)


@pytest.fixture(scope="module")
def results():
    return scored(*({"text": text, "compression": compression} for _, text, compression in CASES))


@pytest.mark.parametrize("number", range(len(CASES)), ids=[str(case[0]) for case in CASES])
def test_errors_are_found_by_class(results, number):
    kind, found = CASES[number][0], [error["class"] for error in results[number]["errors"]]
    assert kind in found if kind else (found, results[number]["grammar"] > 0.7) == ([], True)


def test_an_error_points_at_its_word(results):
    error = results[0]["errors"][0]
    assert results[0]["compression"][slice(*error["span"])] == "the"
    assert error["source_span"] == [27, 30]


def test_rewrites_empty_outputs_and_sentences_alone():
    rewrite, empty, sound, broken = scored(
        {"text": "The council voted to close the bridge.", "compression": "The bridge will be shut."},
        {"text": "The council voted.", "compression": ""},
        {"text": "The council closed the bridge."},
        {"text": "The council of closed to the."},
    )
    assert (rewrite["is_deletion"], rewrite["grammar"] > 0.5) == (False, True)
    assert (empty["grammar"], empty["slm"], empty["meaning"]) == (0, 0, 0)
    assert sound["grammar"] > 0.5 > broken["grammar"]


@needs_public_data
def test_grammar_agrees_with_puzikovs_judgements():
    rows = json_lines(rlc("score", "--format", "jsonl", "--input", PUBLIC_DATA / "judged/compressions.jsonl").stdout)
    grammar, labels = np.array([(row["grammar"], row["grammatical"]) for row in rows if "grammar_code" in row]).T
    assert roc_auc(grammar, labels) >= 0.85
