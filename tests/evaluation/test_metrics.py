import json
from pathlib import Path

import numpy as np
import pytest

from rl_compress.auc import roc_auc
from rl_compress.data.corpus import Example
from rl_compress.data.prepare import load_corpus
from rl_compress.evaluation.intervals import mean_interval, paired_difference
from rl_compress.evaluation.metrics import length_scores, reference_scores
from rl_compress.evaluation.outputs import Decoding, system_outputs
from rl_compress.text.align import align

from support import PUBLIC_DATA, needs_public_data, refusal, rlc, sentence_of


def test_f1_by_hand():
    sentence = sentence_of("the/DT/det/1 cat/NN/nsubj/2 saw/VBD/ROOT/-1 the/DT/det/4 dog/NN/dobj/2")
    example = Example(sentence, [align(sentence, "the cat saw"), align(sentence, "saw dog barking")])
    scores = reference_scores([example], [align(sentence, "saw the dog")])
    assert [each["f1"] for each in scores.per_reference] == pytest.approx([1 / 3, 2 / 3])
    assert [each["f1_counts"] for each in scores.per_reference] == pytest.approx([2 / 3, 2 / 3])
    assert scores.means()["f1"] == pytest.approx(0.5)


def test_combining_accents_score_as_composed_ones():
    sentence = sentence_of("the/DT/det/1 cafe\u0301/NN/nsubj/2 closed/VBD/ROOT/-1")
    example = Example(sentence, [align(sentence, "cafe\u0301 closed")])
    output = align(sentence, "caf\xe9 closed")
    assert reference_scores([example], [output]).means()["rougeL"] == 1
    assert length_scores([sentence], [output])["character_ratio"] == pytest.approx([11 / 15])


@needs_public_data
@pytest.mark.parametrize(
    ("system", "f1", "tolerance", "counts", "micro", "ratio"),
    [
        ("keep-all", 0.5895, 1e-4, 0.5895, 0.5698, 1.0),
        ("references", 1, 0, 1, 1, 0.437),
        ("bert-uni.txt", 0.857, 0.003, 0.8605, 0.8570, 0.412),
        ("bert-bi-tf.txt", 0.894, 0.003, 0.8957, 0.8930, 0.418),
        ("slahan-1.txt", None, None, 0.8538, 0.8513, 0.427),
    ],
)
def test_known_answers(system, f1, tolerance, counts, micro, ratio):
    corpus = load_corpus([PUBLIC_DATA / "google/test-tokens.jsonl"])
    examples = list(corpus)
    name = str(PUBLIC_DATA / "peers" / system) if system.endswith(".txt") else system
    outputs = system_outputs(name, corpus, examples, Decoding()).outputs
    means = reference_scores(examples, outputs).means()
    assert f1 is None or means["f1"] == pytest.approx(f1, abs=tolerance)
    assert (means["f1_counts"], means["f1_micro"]) == pytest.approx((counts, micro), abs=1e-4)
    assert length_scores([e.sentence for e in examples], outputs)["compression_ratio"].mean() == pytest.approx(
        ratio, abs=6e-4
    )


def test_intervals():
    values = np.random.default_rng(0).normal(size=400)
    low, high = mean_interval(values)
    assert high - low == pytest.approx(2 * 1.96 / 20, rel=0.15)
    assert paired_difference(values + 0.01, values).is_significant
    assert not paired_difference(values, values[::-1]).is_significant
    assert paired_difference(values, values).p_value == 1


def test_auc_by_hand():
    assert roc_auc(np.array([0.1, 0.5, 0.5, 0.9]), np.array([0, 0, 1, 1])) == 3.5 / 4


def test_evaluate_with_annotators_files():
    Path("tokens.txt").write_text("The old man left .\nDogs often bark .\n")
    Path("one").write_text("1 0 1 1 1\n1 0 1 1\n")
    Path("two").write_text("1 1 1 1 1\n1 0 1 1\n")
    Path("mine.txt").write_text("The man left.\nDogs bark.\n")
    arguments = ["evaluate", "--data", "tokens.txt", "--labels", "one", "--labels", "two", "--predictions", "mine.txt"]
    result = json.loads(rlc(*arguments, "--format", "json").stdout)
    assert [each["f1"] for each in result["per_reference"]] == pytest.approx([1, (8 / 9 + 1) / 2])
    assert [each["relation_f1"] for each in result["per_reference"]] == pytest.approx([1, (6 / 7 + 1) / 2])
    assert (result["sentences"], result["compression_ratio"]) == (2, pytest.approx(0.775))
    assert [each["system"] for each in result["baselines"]] == ["keep-all", "first-n"]
    Path("mine.txt").write_text("a\nb\nc\n")
    assert "3 predictions, but the data has 2" in refusal(*arguments)


def test_evaluation_never_drops_a_record():
    rows = [
        {"text": "Dogs often bark.", "compression": "Barking happens."},
        {"text": "Cats sleep a lot.", "compression": "Cats sleep."},
    ]
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("mine.txt").write_text("\nCats sleep.\n")
    result = json.loads(rlc("evaluate", "--data", "data.jsonl", "--predictions", "mine.txt", "--format", "json").stdout)
    assert (result["sentences"], result["unaligned_references"], result["f1"]) == (2, 1, 0.5)
