"""Chains that make their own parse."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rl_compress
from rl_compress.data.numbering import Numbering
from rl_compress.models.guessed_parse import guessed_parses
from rl_compress.policies.predict import PolicyScorer
from rl_compress.policies.registry import load_policy
from rl_compress.text.sentence import NO_HEAD
from rl_compress.text.splitter import Splitter

from support import refusal, rlc, settings


@given(st.integers(1, 20), st.integers(0, 3), st.integers(0, 1000))
def test_any_guesses_become_one_tree(size, padding, seed):
    random, width = np.random.default_rng(seed), size + padding
    arcs, root = random.normal(size=(1, width, width)), random.integers(size)
    heads = (arcs - 99 * np.eye(width))[..., :size].argmax(2)
    heads[0, root] = root
    guesses = {"guessed_tags": 0 * heads, "guessed_deps": 0 * heads, "guessed_heads": heads, "arcs": arcs}
    (parsed,) = guessed_parses(Splitter().parse(["word " * size]), Numbering([], ["NN"], ["ROOT"]), guesses)
    assert parsed.roots == [root] and sorted(parsed.subtree(root)) == list(range(size))
    assert [dep == "ROOT" for dep in parsed.deps] == [head == NO_HEAD for head in parsed.heads]


def share_parsed_alike(run, corpus):
    sentences = [example.sentence for example in corpus]
    steps = PolicyScorer(load_policy(run).policy).steps([each.without_parse() for each in sentences], None)
    guessed, true = ([(each.tags, each.heads) for each in own] for own in ([s.parsed for s in steps], sentences))
    return np.mean([first == second for first, second in zip(guessed, true, strict=True)])


def test_it_learns_the_parse_and_rl_holds_it(toy, toy_corpus, toy_slm):
    common = "--config", "demo", "--data", toy
    rlc("train-supervised", *common, "--policy", "parsing-chain", "--out", "start", *settings(max_steps=80))
    assert share_parsed_alike("start", toy_corpus) > 0.9
    rough = settings(max_steps=30, evaluate_every=30, learning_rate=0.02, select_by="last")
    rlc("train-policy", *common, "--init", "start", "--slm", toy_slm, "--out", "tuned", *rough)
    assert share_parsed_alike("tuned", toy_corpus) > 0.9


def test_it_learns_the_parse_beside_a_taggers_labels(toy, toy_corpus, toy_policy):
    taught = "--policy", "parsing-chain", "--teacher", toy_policy, *settings(max_steps=80)
    rlc("train-supervised", "--config", "demo", "--data", toy, "--out", "run", *taught)
    assert share_parsed_alike("run", toy_corpus) > 0.9


def test_a_parse_that_is_not_learned_is_refused(toy):
    asked = "--policy", "parsing-chain", "--data", toy, *settings(network__syntax_weight=0)
    assert "makes_parse needs a syntax_weight" in refusal("train-supervised", *asked)
    assert "leave out --init random" in refusal("train-policy", *asked[:4], "--init", "random")


def test_the_rules_read_the_bundled_models_parse_unless_a_parser_is_named(compressor):
    text = "Critics claim that the new mayor of the town took a bribe last year."
    for each in (compressor, rl_compress.load(parser="en_core_web_sm")):
        assert "claim" in each.compress(text, max_words=6).text
    with pytest.raises(rl_compress.RlcError, match="no/such/parser"):
        rl_compress.load(parser="no/such/parser")
