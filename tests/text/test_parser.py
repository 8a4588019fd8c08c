import re
import shutil
import subprocess
from pathlib import Path

import pytest
import spacy
from hypothesis import assume, given
from hypothesis import strategies as st

from rl_compress.errors import RlcError
from rl_compress.text import parser_install
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser
from rl_compress.text.protected import protected_spans
from rl_compress.text.runs import new_spacy_tokenizer, spacy_cutter
from rl_compress.text.splitter import Splitter
from rl_compress.text.tokenizer import Tokenizer


@pytest.fixture(scope="module")
def tokenizers():
    return Tokenizer(spacy_cutter), new_spacy_tokenizer()


COMPOUNDS = ["32-year-old", "1,250.75", "3-1", "https://example.org/a-b?c=1", "snake_case", "wed", "torch.Tensor"]
CODE = ["`retries = 5`", "db.close(wait=True)", "[the new guide](https://example.org/a_(b))", "![a plan](plan.png)"]
FORMULAE = ["7 * 8 - 2", "E = m * c^2", "p < .05", "n=48", "4.1 ± 0.3", "$a_1 + b$", "area = width * height"]
IDENTIFIERS = ["+44 20 7946 0958", "(202) 555-0147", "GB00 TEST 1234 5678 9012 34", "ISO 9001", "12 500", "SW1A 2AA"]


@pytest.mark.parametrize("whole", [*COMPOUNDS, *CODE, *FORMULAE, *IDENTIFIERS])
def test_compounds_stay_whole(parse, whole):
    assert whole in parse(f"They saw {whole} there.").tokens


@pytest.mark.parametrize(
    "text", ["It won 3 - a record - in May.", "``Go home,'' he said.", "In 2019 250 people left.", "It is $5 or $6."]
)
def test_prose_is_not_taken_for_code_or_a_formula(parse, text):
    assert [token for token in parse(text).tokens if " " in token] == []


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Lt. Gov. Brown met Dr. Lee at No. 10 on Monday.", 1),
        ('"Go home!" he said. She left.', 2),
        ("She moved to the U.S. The rest stayed.", 2),
        ("Ito et al. (2020) put it in Eq. 7, for max. 3 days.", 1),
        ("Boil it for 5 min. Then drain it.", 2),
        ("It shut in 1990.[12][a] The site is empty.[3]", 2),
        ("Prices rose last year.Shoppers stayed away.", 2),
        ("-I saw it. -A likely story. - Who asked you?", 3),
        ("A heading\n\nThe text begins", 2),
        ("word " * 600, 3),
        ("word" + " )" * 600, 2),
    ],
)
def test_each_sentence_is_one_tree(parse, text, sentences):
    assert len(parse(text).roots) == sentences


def test_a_long_record_is_parsed_in_pieces(parse):
    one, many = parse("The old bridge closed on Monday."), parse("The old bridge closed on Monday. " * 150)
    last = many.part(many.tree_ranges()[-1])
    assert (len(many.roots), last.heads, last.deps) == (150, one.heads, one.deps)


def test_given_tokens_are_kept(parser):
    [sentence] = parser.parse(["It's well-known."], [["It's", "well", "-", "known", "."]])
    assert sentence.tokens == ["It's", "well", "-", "known", "."]
    assert sentence.text == "It's well-known."


def test_the_splitter_finds_the_same_tokens_and_sentences(parse):
    text = "The bridge closed on Monday. Drivers weren't told."
    [flat] = Splitter().parse([text])
    assert (flat.spans, flat.tree_ranges()) == (parse(text).spans, parse(text).tree_ranges())


PIECES = [*"The cannot U.S. can't ( ) `` '' $5.50 well-known 3-1 , . ... é -- a—b".split(), " ", "\n"]


@given(st.lists(st.sampled_from(PIECES)))
def test_remembered_runs_give_the_tokens_of_plain_spacy(tokenizers, pieces):
    text, (ours, plain) = "".join(pieces), tokenizers
    assume(not list(protected_spans(text)) and not re.search(r"[a-z\d)]\.[A-Z]", text))
    assert [text[start:end] for start, end in ours(text)] == [token.text for token in plain(text) if token.text.strip()]


def test_a_damaged_parser_is_named():
    shutil.copytree(find_parser(), "copy")
    Path("copy/parser/model").write_bytes(Path("copy/parser/model").read_bytes()[:1000])
    with pytest.raises(RlcError, match=r"cannot load the spaCy model in copy.*delete it"):
        Parser(Path("copy"))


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
