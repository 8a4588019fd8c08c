import subprocess

import pytest
import spacy

from rl_compress.errors import RlcError
from rl_compress.text import parser_install
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser


@pytest.mark.parametrize(
    "whole", ["32-year-old", "1,250.75", "3-1", "https://example.org/a-b?c=1", "snake_case", "wed"]
)
def test_compounds_stay_whole(parse, whole):
    assert whole in parse(f"They saw {whole} there.").tokens


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Lt. Gov. Brown met Dr. Lee at No. 10 on Monday.", 1),
        ('"Go home!" he said. She left.', 2),
        ("She moved to the U.S. The rest stayed.", 2),
        ("A heading\n\nThe text begins", 2),
        ("word " * 600, 3),
    ],
)
def test_each_sentence_is_one_tree(parse, text, sentences):
    assert len(parse(text).roots) == sentences


def test_given_tokens_are_kept(parser):
    [sentence] = parser.parse(["It's well-known."], [["It's", "well", "-", "known", "."]])
    assert sentence.tokens == ["It's", "well", "-", "known", "."]
    assert sentence.text == "It's well-known."


def test_tokens_only_finds_the_same_tokens_and_sentences(parse):
    text = "The bridge closed on Monday. Drivers weren't told."
    [flat] = Parser(find_parser(), tokens_only=True).parse([text])
    assert (flat.spans, flat.tree_ranges()) == (parse(text).spans, parse(text).tree_ranges())


def test_parser_by_path():
    assert find_parser(str(find_parser())) == find_parser()
    with pytest.raises(RlcError, match="no spaCy model at"):
        find_parser("some/folder")


def test_every_source_is_tried_in_order_then_one_message(monkeypatch):
    tried = []

    def time_out(command, timeout, **_):
        tried.append(command)
        raise subprocess.TimeoutExpired(command, timeout)

    monkeypatch.setattr(parser_install.shutil, "which", lambda name: name if name == "conda" else None)
    monkeypatch.setattr(parser_install.subprocess, "run", time_out)
    with pytest.raises(RlcError, match=r"conda-forge timed out.*python -m spacy download xx_made_up_sm"):
        find_parser("xx_made_up_sm")
    assert ["conda-forge" in command for command in tried] == [True, False]


def test_the_fast_parser_agrees_with_plain_spacy(parse):
    text = "The council, which met on Tuesday, voted to close the old bridge for repairs."
    nlp, sentence = spacy.load(find_parser()), parse(text)
    doc = nlp(spacy.tokens.Doc(nlp.vocab, [token.text for token in nlp.tokenizer(text)]))
    assert (sentence.tags, sentence.deps) == ([token.tag_ for token in doc], [token.dep_ for token in doc])
    assert sentence.heads == [-1 if token.head == token else token.head.i for token in doc]
