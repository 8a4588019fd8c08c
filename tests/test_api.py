import copy
import itertools
import multiprocessing
import sqlite3
import statistics
import threading

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import rl_compress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.text.sentence import normalize
from rl_compress.training.datasets import sample_file

TEXTS = [record.text for record in read_records(sample_file(), ReadOptions())]


@pytest.mark.parametrize("ratio", [0.5, 0.7, 0.9])
def test_a_ratio_is_met_on_average(compressor, ratio):
    assert statistics.fmean(each.ratio for each in compressor.compress(TEXTS, ratio=ratio)) == pytest.approx(
        ratio, abs=0.06
    )


def test_a_limit_is_used_and_text_that_fits_is_left_alone(compressor):
    results = list(compressor.compress(TEXTS, max_words=15))
    assert all((each.status == "unchanged") == (len(each.source.split()) <= 15) for each in results)
    assert statistics.fmean(len(each.text.split()) for each in results if each.status == "ok") > 12


def test_a_paragraph_goes_sentence_by_sentence(compressor):
    apart = [each.text for each in compressor.compress(TEXTS[:3])]
    assert compressor.compress(" ".join(TEXTS[:3])).text == " ".join(apart)
    assert compressor.compress("\n\n".join(TEXTS[:3])).text == "\n\n".join(apart)


@pytest.mark.parametrize(
    "form", [str.upper, str.lower, lambda text: text.replace(" ", "\xa0"), lambda text: text.replace(",", " ,")]
)
def test_case_and_spacing_do_not_stop_it(compressor, form):
    result = compressor.compress(form(TEXTS[0]))
    assert result.status == "ok"
    assert "voted to close" in " ".join(result.text.lower().split())


@pytest.mark.parametrize(
    "form",
    [
        str.upper,
        lambda text: text.replace("'", "’"),
        lambda text: text.replace("o", "o\u200b").replace("n", "\xadn"),
        lambda text: text.replace(" ", "\u2028"),
        lambda text: text + " 🎉",
    ],
)
def test_the_same_words_are_kept_however_they_are_typed(compressor, form):
    text = "The council, which met on Tuesday, didn't vote to close the old bridge."
    plain, typed = compressor.compress([text, form(text)])
    assert "didn't" in plain.text
    assert normalize(typed.text).lower().removesuffix("🎉").split() == plain.text.lower().split()


WORDS = [*"the mayor did not sign it , . ( ) \" ' - $ 5 % and if café 😀 's ? U.S.".split(), "\u200b", "\0", "\n"]


@given(st.lists(st.sampled_from(WORDS), max_size=14), st.sampled_from(["", " "]), st.none() | st.integers(1, 40))
def test_any_text_gives_a_usable_result(compressor, words, space, limit):
    text = space.join(words)
    result = compressor.compress(text, max_chars=limit)
    assert result.status != "error", result.error
    assert bool(result.text.strip()) == bool(text.strip())
    if result.status == "ok" and limit:
        assert len(result.text) <= limit


def test_an_endless_stream_is_read_lazily(compressor):
    read = itertools.count()
    results = compressor.compress(TEXTS[0] for _ in read)
    assert next(results).status == "ok"
    assert next(read) < 2000


def test_an_answer_does_not_wait_for_more_input(compressor):
    answered = threading.Event()

    def slow():
        yield TEXTS[0]
        yield TEXTS[1] if answered.wait(30) else ""

    results = compressor.compress(slow())
    next(results)
    answered.set()
    assert next(results).source == TEXTS[1]


def test_a_cursor_can_be_read_in_this_thread(compressor):
    rows = sqlite3.connect(":memory:").execute("SELECT ?", TEXTS[:1])
    assert [each.status for each in compressor.compress((row[0] for row in rows), batch_size=8)] == ["ok"]


def test_bad_arguments(compressor):
    with pytest.raises(rl_compress.RlcError, match="ratio"):
        compressor.compress(TEXTS, ratio=40)
    for wrong in ({"keep": None}, {"max_words": "5"}, {"keep": [5]}, {"ratio": float("nan")}, {"protect": "("}):
        with pytest.raises(rl_compress.RlcError, match=next(iter(wrong))):
            compressor.compress(TEXTS[0], **wrong)
    assert [each.status for each in compressor.compress([None, TEXTS[0]])] == ["error", "ok"]


def test_it_can_be_copied_and_sent_to_a_spawned_process(compressor):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        there = pool.apply(rl_compress.Compressor.compress, (compressor, TEXTS[0]))
    assert there.text == copy.deepcopy(compressor).compress(TEXTS[0]).text == compressor.compress(TEXTS[0]).text


def test_the_spacy_component(compressor):
    nlp = spacy.blank("en")
    nlp.add_pipe("rl_compress", config={"max_words": 8})
    docs = list(nlp.pipe(TEXTS[:2]))
    assert [doc._.compression for doc in docs] == list(compressor.compress(TEXTS[:2], max_words=8))
    assert nlp(TEXTS[0])._.compression == spacy.tokens.Doc(nlp.vocab).from_bytes(docs[0].to_bytes())._.compression
