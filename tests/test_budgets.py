"""Limits in tokens, limits that several texts share, and questions."""

import asyncio
import re

import numpy as np
import pytest
from langchain_core.documents import BaseDocumentCompressor, Document
from tokenizers import Tokenizer, models, pre_tokenizers

import rl_compress
from rl_compress.langchain import RlCompressor
from rl_compress.lm import reranker
from rl_compress.lm.hub import ModelUnavailable

from support import refusal, rlc

PASSAGES = [
    "The town lies on a wide river in the north of the country. Its market, which is held every Saturday, draws "
    "farmers from all over the region. The old stone bridge was opened in 1872, after many years of work.",
    "The football club, which was founded by railway workers, has never won the national cup. Its small stadium stands "
    "beside the station, and holds about four thousand people.",
]
QUESTION = "When was the bridge opened?"


def count_pieces(text):
    return len(re.findall(r"\w{1,4}|\S", text))


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    def unavailable():
        raise ModelUnavailable("no network")

    monkeypatch.setattr(reranker, "Reranker", unavailable)


@pytest.mark.parametrize("model", ["bundled", "bundled-1"])
@pytest.mark.parametrize("limit", [30, 45, 55])
def test_a_token_limit_holds_on_the_final_text(model, limit):
    result = rl_compress.load(model).compress(PASSAGES[0], max_tokens=limit, tokenizer=count_pieces)
    assert result.status == "ok"
    assert 0.75 * limit <= count_pieces(result.text) <= limit


def test_a_count_that_does_not_add_up(compressor):
    def dearer_when_long(text):
        return len(text.split()) ** 2

    assert 20 <= len(compressor.compress(PASSAGES[0], max_tokens=900, tokenizer=dearer_when_long).text.split()) <= 30


def test_a_tokenizer_by_file():
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_truncation(5)
    tokenizer.save("tokenizer.json")
    output = rlc("compress", "--max-tokens", 30, "--tokenizer", "tokenizer.json", PASSAGES[0]).stdout
    assert 22 <= len(re.findall(r"\w+|\S", output)) <= 30
    assert "needs a tokenizer" in refusal("compress", "--max-tokens", 30, PASSAGES[0])
    assert "no/such/tokenizer" in refusal("compress", "--max-tokens", 30, "--tokenizer", "no/such/tokenizer", "Hi.")


@pytest.mark.parametrize("length", [{"max_words": 13}, {"ratio": 0.33}, {}])
def test_a_query_keeps_its_answer(compressor, length):
    output = compressor.compress(PASSAGES[0], query=QUESTION, **length).text
    assert "opened in 1872" in output
    assert "market" not in output


def test_a_shared_limit_goes_to_the_passage_that_answers(compressor):
    first, second = compressor.compress(PASSAGES[::-1], query=QUESTION, max_words=14, share_limit=True)
    assert (first.text, first.status) == ("", "ok")
    assert "1872" in second.text


def test_the_reranker_has_a_say(monkeypatch):
    monkeypatch.setattr(
        reranker, "Reranker", lambda: lambda _, texts: np.array([20.0 * ("market" in t) for t in texts])
    )
    assert "market" in rl_compress.load().compress(PASSAGES[0], query="Where do people shop?", max_words=13).text


def test_the_langchain_compressor():
    documents = [Document(text, metadata={"page": page}, id=str(page)) for page, text in enumerate(PASSAGES)]
    compressor = RlCompressor(max_tokens=22, tokenizer=count_pieces)
    assert isinstance(compressor, BaseDocumentCompressor)
    [short] = compressor.compress_documents(documents, QUESTION)
    assert "1872" in short.page_content
    assert (short.id, short.metadata["page"], short.metadata["rlc_status"]) == ("0", 0, "ok")
    assert [each.page_content for each in documents] == PASSAGES
    assert asyncio.run(compressor.acompress_documents(documents, QUESTION)) == [short]
    assert compressor.compress_documents([], QUESTION) == []
