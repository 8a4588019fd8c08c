"""The rules must hold whatever the policy prefers, so these tests decode with random preferences."""

import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_compress.data.prepare import load_corpus
from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.chain_decoder import calibrate, decode_chains
from rl_compress.decoding.chain_sentence import ChainSentence
from rl_compress.decoding.request import Request
from rl_compress.decoding.scored_record import ScoredRecord
from rl_compress.decoding.steps import Steps
from rl_compress.decoding.tree_decoder import decode_tree, tree_record
from rl_compress.english.rules.catalogue import Rule
from rl_compress.english.rules.gather import hard_needs
from rl_compress.english.rules.needs import broken
from rl_compress.english.word_lists import word_lists
from rl_compress.policies.distributions.chain import Places
from rl_compress.text.phrases import phrase_tokens
from rl_compress.text.rebuild import rebuild
from rl_compress.text.tree import is_word, tree_faults
from rl_compress.training.datasets import sample_file
from rl_compress.training.device import CPU


def random_steps(record, rng):
    for tokens in record.tree_ranges():
        [words] = Places([record.part(tokens)], CPU).words
        yield Steps(words, np.random.default_rng(rng.randrange(10**9)).normal(-0.5, 3, (len(words) + 2,) * 2))


def chain_mask(record, rng, request, guards=None):
    scored = ScoredRecord(ChainSentence, record, list(random_steps(record, rng)), request.keep, word_lists(guards))
    return next(decode_chains([scored], request, Calibration())).mask


def tree_mask(record, rng, request, guards=None):
    gains = [rng.gauss(-0.5, 3) for _ in record.spans]
    return decode_tree(tree_record(record, gains, request.keep, word_lists(guards)), request)


both_decoders = pytest.mark.parametrize("decode", [tree_mask, chain_mask])


def decoded(decode, sentence, rng, request, guards=None):
    return rebuild(sentence, decode(sentence, rng, request, guards)).text


def many_outputs(sentence, guards=None, decode=tree_mask, **extra):
    rng = random.Random(0)
    requests = [Request(**extra), Request(ratio=0.3, **extra), *(Request(max_words=n, **extra) for n in (1, 5, 8))]
    return {decoded(decode, sentence, rng, request, guards).lower() for request in requests for _ in range(12)}


@both_decoders
@pytest.mark.parametrize(
    ("text", "present", "needed"),
    [
        ("The minister did not approve the plan on Monday.", "approve", "not"),
        ("The firm won't pay a dividend this year.", "pay", "won't"),
        ("The suspect has never visited the city, police said.", "visited", "never"),
        ("Under no circumstances will the bank raise its fees.", "raise", "no circumstances"),
        ("He left the country without a passport last week.", "left", "without"),
        ("The rocket failed to reach orbit on Sunday.", "reach", "failed"),
        ("The company denied that its workers were underpaid.", "underpaid", "denied"),
        ("Prosecutors alleged that the banker hid the money.", "hid", "alleged"),
        ("Critics say the law harms small farms.", "harms", "critics"),
        ("Nobody said the bridge was safe.", "safe", "nobody"),
        ("The man allegedly stole a car from the garage.", "stole", "allegedly"),
        ("The plant will close in June if the talks fail.", "close", "talks fail"),
        ("Unless it rains, the match will start at noon, officials said.", "start", "unless"),
        ("Had the driver braked sooner, the crash would have been avoided.", "avoided", "braked"),
        ("The drug may reduce the risk of stroke in older patients.", "reduce", "may"),
        ("The vaccine is safe, the salesman claimed.", "safe", "claimed"),
        ("The boat nearly sank in the storm.", "sank", "nearly"),
        ("The former president visited the factory on Friday.", "president", "former"),
        ("Police seized fake passports at the border.", "passports", "fake"),
        ("There were no serious injuries in the crash.", "injuries", "serious"),
        ("Dallas is the third largest city in Texas.", "largest", "third largest"),
        ("Dallas is the third largest city in Texas.", "largest", "in texas"),
        ("People who smoke die younger.", "people", "who smoke"),
        ("The director will resign or face a vote.", "resign", "or face"),
        ("The firm lost more than $4.5 million last year.", "million", "more than $4.5 million"),
        ("Temperatures fell to -12 degrees overnight.", "degrees", "-12"),
        ("Repairs will take 5 to 10 days in total.", "days", "5 to 10"),
        ("Inflation rose from 2% to 5% last year.", "from", "to 5%"),
        ("The Bank of England raised rates on Thursday.", "bank", "bank of england"),
        ("The mayor met Mary Ann Smith in New York City.", "city", "new york city"),
        ('"I will resign tomorrow," the mayor said.', "resign", "mayor"),
    ],
)
def test_a_claim_keeps_what_makes_it_true(parse, decode, text, present, needed):
    outputs = [output for output in many_outputs(parse(text), decode=decode) if present in output]
    assert outputs
    assert [output for output in outputs if needed not in output] == []


def test_the_tree_keeps_grammar_too(parse):
    assert all("an old" in output for output in many_outputs(parse("They sold an old car to us.")) if "an " in output)


def test_a_neutral_source_may_go(parse):
    assert "the road is closed." in many_outputs(parse("Officials said on Monday that the road is closed."))


@both_decoders
def test_users_extend_the_word_lists(parse, decode):
    sentence = parse("The shop sells refurbished phones.")
    Path("mine.yaml").write_text("truth_modifiers: [refurbished]")
    for guards, may_go in ((None, True), (Path("mine.yaml").resolve(), False)):
        outputs = many_outputs(sentence, guards, decode)
        assert any("phones" in output and "refurbished" not in output for output in outputs) == may_go


def test_a_kept_phrase_brings_the_words_that_it_needs(parse):
    outputs = many_outputs(
        parse("The council met on Tuesday in the old town hall to discuss parking."), keep=["Town Hall"]
    )
    assert all("council met" in output and " in " in output and "town hall" in output for output in outputs)


def test_quotes_and_brackets_balance(parse):
    for output in many_outputs(
        parse('The chair (a retired judge) called the deal "a very poor outcome for local people" today.')
    ):
        assert output.count('"') in (0, 2)
        assert output.count("(") == output.count(")")


@pytest.fixture(scope="module")
def sample():
    return [example.sentence for example in load_corpus([sample_file()])]


REQUESTS = st.builds(
    Request,
    st.none() | st.floats(0.1, 0.95),
    st.none() | st.integers(1, 30),
    st.none() | st.integers(5, 200),
    st.lists(st.sampled_from(["the", "said", "on Tuesday", "million"]), max_size=2),
    st.booleans(),
)


@given(st.lists(st.integers(0, 10**6), min_size=1, max_size=3), REQUESTS, st.integers(0, 99))
def test_no_chain_output_breaks_a_hard_rule_or_loses_a_phrase(parse, sample, numbers, request_, seed):
    texts = [sentence.text for sentence in sample] + [rule.fires_on for rule in Rule if rule.is_hard] * 4
    record = parse(" ".join(texts[number % len(texts)] for number in numbers))
    mask = chain_mask(record, random.Random(seed), request_)
    assert all(mask[token] for token in phrase_tokens(record, request_.keep))
    for tokens in record.tree_ranges():
        sentence = record.part(tokens)
        needs = broken(hard_needs(sentence, word_lists()), mask[tokens.start : tokens.stop])
        assert [need for need in needs if is_word(sentence, need.word) and is_word(sentence, need.needed)] == []


def test_calibration_holds_the_mean_ratio_on_other_sentences(sample):
    rng = random.Random(0)
    singles = [sentence for sentence in sample if len(sentence.roots) == 1]
    steps = [next(random_steps(sentence, rng)) for sentence in singles]
    calibration = calibrate(singles[::2], steps[::2], word_lists())
    for ratio in (0.4, 0.62, 0.85):
        pairs = zip(singles[1::2], steps[1::2], strict=True)
        records = [ScoredRecord(ChainSentence, sentence, [own], (), word_lists()) for sentence, own in pairs]
        masks = [decoded.mask for decoded in decode_chains(records, Request(ratio), calibration)]
        assert np.mean([np.mean(mask) for mask in masks]) == pytest.approx(ratio, abs=0.05)


@both_decoders
@given(
    st.integers(0, 79),
    st.integers(1, 3),
    st.none() | st.integers(1, 30),
    st.none() | st.integers(5, 200),
    st.integers(0, 99),
)
def test_a_limit_is_met_whenever_the_shortest_faithful_output_meets_it(
    decode, parse, sample, first, count, words, chars, seed
):
    record = parse(" ".join(sentence.text for sentence in sample[first : first + count]))
    request = Request(max_words=words, max_chars=chars)
    output = decoded(decode, record, random.Random(seed), request)
    assert output
    if request.load(output) > 1:
        tightest = Request(max_words=words and 1, max_chars=chars and 1)
        assert request.load(decoded(decode, record, random.Random(seed), tightest)) > 1


def test_outputs_are_intact_trees(sample):
    rng = random.Random(0)
    masks = [
        decode_tree(tree_record(s, [rng.gauss(0, 2) for _ in s.spans], (), word_lists()), Request()) for s in sample
    ]
    assert sum(tree_faults(sentence, mask).intact for sentence, mask in zip(sample, masks, strict=True)) >= 0.9 * len(
        sample
    )


@both_decoders
@pytest.mark.parametrize("limit", [12, 150, 900])
def test_a_long_record_shares_its_limit(decode, parse, sample, limit):
    record = parse(" ".join(sentence.text for sentence in sample))
    output = decoded(decode, record, random.Random(0), Request(max_words=limit, keep=["Tallinn"]))
    assert 0.7 * limit <= len(output.split()) <= limit
    assert "Tallinn" in output
