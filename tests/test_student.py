"""The chain that reads no parse."""

import json
import statistics
from pathlib import Path

import pytest

import rl_compress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.models.files import STUDENT_1, find_model, model_fingerprint
from rl_compress.text.overlap import count_overlap
from rl_compress.text.splitter import Splitter
from rl_compress.training.datasets import sample_file

from support import rlc, run_info, settings

TEXTS = [record.text for record in read_records(sample_file(), ReadOptions())]


@pytest.fixture(scope="module")
def student():
    return rl_compress.load("bundled-student", parser="no/such/parser")


def test_it_mostly_agrees_with_the_default_model(student, compressor):
    pairs = zip(student.compress(TEXTS), compressor.compress(TEXTS), strict=True)
    assert statistics.fmean(count_overlap(ours.text.split(), theirs.text.split()).f1 for ours, theirs in pairs) > 0.8


def test_it_takes_styles_ratios_limits_and_phrases(student):
    def mean_ratio(**options):
        return statistics.fmean(each.ratio for each in student.compress(TEXTS, **options))

    assert mean_ratio(style="light") > mean_ratio() + 0.1
    assert mean_ratio(ratio=0.5) == pytest.approx(0.5, abs=0.06)
    for text in TEXTS[:20]:
        last = text.split()[-1].strip('."')
        result = student.compress(text, max_words=10, keep=last)
        assert last in result.text and 0 <= result.confidence <= 1
        assert len(result.text.split()) <= 10 or result.status == "cannot_fit"


@pytest.mark.parametrize(
    ("text", "negation", "negated"),
    [
        ("The board has not yet approved the plan for a new stadium.", "not", "approved"),
        ("She did not, in the end, sign the lease on the flat.", "not", "sign"),
        ("Nobody in the village, it seems, saw the driver leave.", "Nobody", "saw"),
        ("Inspectors found no evidence of fraud in the accounts.", "no", "evidence"),
        ("The firm has not yet (as of May) paid the fine.", "not", "paid"),
        ("No drugs, guns, cash, or phones were found in the car.", "No", "found"),
        ("It isn't—the makers admit—safe to eat.", "n't", "safe"),
        ("He made no, or very little, profit on the sale.", "no", "profit"),
        ("The envoy supposedly passed secrets to a spy in Vienna.", "supposedly", "passed"),
        ("The shelter will close in March unless donors step in.", "unless", "close"),
        ("The minister denied that the talks had begun.", "denied", "begun"),
        ("We can't ship the order before the end of the month.", "n't", "ship"),
        ("He left the restaurant without paying the bill.", "without", "paying"),
    ],
)
def test_it_keeps_a_negation_or_a_qualifier_with_its_claim(student, text, negation, negated):
    for words in range(1, 10):
        result = student.compress(text, max_words=words, alternatives=3)
        outputs = [each.text.lower() for each in (result, *result.alternatives)]
        assert all(negation.lower() in output for output in outputs if negated in output)
        assert negation.lower() in student.compress(text, max_words=words, keep=negated).text.lower()


def test_the_plain_tokenizer_agrees_with_the_parsers(parser):
    odd = ["Dr. Lee's U.S. firm (est. 1990) won't pay $5.50--or 10%--by 5pm...", "``I can't,'' she said: 'it's 3-1'."]
    texts = [*TEXTS, *odd]
    assert [each.tokens for each in Splitter().parse(texts)] == [each.tokens for each in parser.parse(texts)]
    assert Splitter().parse(["A cafe\u0301."])[0].tokens == ["A", "cafe\u0301", "."]


def test_a_run_begun_from_the_first_student_resumes_with_it(toy):
    short = settings(max_steps=3, dev_sentences=5)
    rlc("train-supervised", "--init", STUDENT_1, "--data", toy, "--out", "run", "--max-minutes", 1e-9, *short)
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace(STUDENT_1, "bundled-student"))
    rlc("train-supervised", "--resume", "--out", "run")
    info = run_info(Path("run"))
    assert info["finished"]
    assert info["fingerprints"]["starting policy"] == model_fingerprint(*find_model(STUDENT_1, "policy"))


def test_a_student_is_distilled_from_a_chain(styled_policy):
    data = styled_policy.parent / "styles.jsonl"
    values = settings(labels="teacher", max_steps=40, epochs=20, network__hidden_size=16, network__min_count=1)
    rlc(
        "train-supervised",
        "--policy",
        "student-chain",
        "--teacher",
        styled_policy,
        "--data",
        data,
        "--out",
        "run",
        *values,
    )
    options = "--model", "run", "--parser", "no/such/parser", "--format", "jsonl"
    result = rlc("compress", *options, "--style", "light", "Well, the mayor sold the shop today.")
    assert json.loads(result.stdout)["compression"] == "The mayor sold the shop today."


def test_a_users_word_lists_bind_it_too():
    Path("mine.yaml").write_text("truth_modifiers: [refurbished]")
    guarded = rl_compress.load("bundled-student", guards="mine.yaml")
    result = guarded.compress("The shop sells refurbished phones.", max_words=3, keep="phones")
    assert "refurbished phones" in result.text
