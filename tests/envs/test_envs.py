import math
import warnings

import gymnasium
import pytest
import torch
from gymnasium.utils.env_checker import check_env

from rl_compress.data.corpus import Example
from rl_compress.data.padding import pad
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.envs import ENV_ID
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.objective import SEAM_UNIT, ObjectiveSettings
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.hub import ModelUnavailable
from rl_compress.lm.model import LmSettings, SyntaxLM
from rl_compress.text.align import align
from rl_compress.text.tree import tree_faults
from rl_compress.training.device import CPU

from support import sentence_of

EVERY_TERM = "slm+syntax+structure+meaning+f1"
PRICE = ObjectiveSettings().reference_price
FOUR_WORDS = Example(sentence_of("a/X/dep/-1 b/X/dep/0 a/X/dep/0 b/X/dep/0"))


def rewards_of(example, masks, evaluator=None, **settings):
    env = BatchedCompressionEnv(ObjectiveSettings(**settings), evaluator)
    env.reset([example])
    return env.step(pad(masks, CPU, bool)[None])


def test_check_env_gives_no_warning(toy_corpus, toy_evaluator):
    env = gymnasium.make(ENV_ID, data=toy_corpus, slm=toy_evaluator)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(env.unwrapped)


def test_plain_and_batched_give_the_same_rewards(toy_corpus, toy_evaluator):
    settings = {"reward": EVERY_TERM, "weights": {"slm": 2.0}, "target_ratio": 0.6}
    examples = [toy_corpus[index] for index in range(6)]
    masks = torch.rand(6, 4, max(toy_corpus.lengths[:6]), generator=torch.Generator().manual_seed(0)) < 0.6
    batched = BatchedCompressionEnv(ObjectiveSettings(**settings, fluency="mean"), toy_evaluator)
    batched.reset(examples)
    expected = batched.step(masks)
    plain = gymnasium.make(ENV_ID, data=toy_corpus, slm=toy_evaluator, **settings)
    for index, example in enumerate(examples):
        for sample in range(4):
            plain.reset(options={"index": index})
            *earlier, (_, reward, ended, _, info) = (
                plain.step(int(k)) for k in masks[index, sample, : len(example.sentence)]
            )
            assert ended
            assert all(step[1:3] == (0.0, False) for step in earlier)
            assert reward == pytest.approx(expected.total[index, sample].item(), abs=1e-5)
            assert info["rewards"] == pytest.approx(
                {n: v[index, sample].item() for n, v in expected.terms.items()}, abs=1e-5
            )


def test_r_slm_by_hand():
    model = SyntaxLM(LmSettings(syntax=False, softmax_cutoffs=[]), Vocabulary.build([FOUR_WORDS.sentence], 9, 1))
    with torch.no_grad():
        model.output.weight.zero_()
        model.output.bias.copy_(torch.tensor([0.125, 0.25, 0.5, 0.125]).log())  # padding, unknown, a, b
    scores = rewards_of(FOUR_WORDS, [[1, 0, 1, 0], [1, 1, 0, 0], [1, 1, 1, 0]], Evaluator(model), reward="lm").terms[
        "lm"
    ]
    assert scores[0].tolist() == pytest.approx([0.5, math.sqrt(0.5 * 0.125), (0.5 * 0.125 * 0.5) ** (1 / 3)])


@pytest.mark.parametrize(
    ("target", "expected"),
    [(0.5, [9 / 16, 1, 9 / 16, 0]), (0.25, [1, 2 * (2 / 3) ** 3, 3 * (1 / 3) ** 3, 0])],
)
def test_r_cr_by_hand(target, expected):
    masks = [[index < kept for index in range(4)] for kept in (1, 2, 3, 4)]
    assert rewards_of(FOUR_WORDS, masks, reward="ratio", target_ratio=target).total[0].tolist() == pytest.approx(
        expected
    )


def test_an_empty_compression_gets_the_lowest_reward(toy_corpus, toy_evaluator):
    size = len(toy_corpus[0].sentence)
    masks = [[bits >> index & 1 for index in range(size)] for bits in range(2**size)]
    totals = rewards_of(toy_corpus[0], masks, toy_evaluator, reward=EVERY_TERM).total[0]
    assert totals[0] == 0
    assert (totals[1:] > 0).all()


def test_structure_counts_the_tree_faults(parse):
    sentence = parse("The mayor, who won in May, has not signed the bill. Critics are angry.")
    masks = (torch.rand(200, len(sentence), generator=torch.Generator().manual_seed(0)) < 0.8).tolist()
    expected = [0.5 ** tree_faults(sentence, mask).count for mask in masks]
    assert rewards_of(Example(sentence), masks, reward="structure").total[0].tolist() == pytest.approx(expected)
    assert len(set(expected)) > 2


@pytest.mark.parametrize(
    ("text", "faithful", "false"),
    [
        ("The senator did not sign the bill on Monday.", "The senator did not sign", "The senator did sign the bill"),
        (
            "Officials denied that the plant leaked oil.",
            "Officials denied that the plant leaked",
            "the plant leaked oil",
        ),
    ],
)
def test_meaning_prefers_the_faithful_compression(parse, text, faithful, false):
    sentence = parse(text)
    masks = [align(sentence, compression).mask for compression in (text, faithful, false)]
    whole, better, worse = rewards_of(Example(sentence), masks, Evaluator.load("bundled"), reward="meaning").total[0]
    assert whole == 1 > better > worse


def test_distilgpt2_prefers_english(parse):
    sentence = parse("The council voted on Tuesday to close the bridge.")
    masks = [align(sentence, text).mask for text in ("The council voted to close the bridge.", "The on to the bridge.")]
    try:
        fluent, broken = rewards_of(Example(sentence), masks, reward="hf:distilbert/distilgpt2").total[0]
    except ModelUnavailable as error:
        pytest.skip(f"distilgpt2 is not at hand: {error}")
    assert 1 > fluent > broken > 0


@pytest.mark.parametrize(("value", "message"), [("float('nan')", "NaN"), ("2.0", r"outside \[0, 1\]")])
def test_a_plug_in_that_misbehaves_is_named(tmp_path, value, message):
    (tmp_path / "mine.py").write_text(f"def term(episodes):\n    return episodes.ratios * {value}\n")
    with pytest.raises(RlcError, match=f"term gave.*{message}"):
        rewards_of(FOUR_WORDS, [[1, 1, 1, 0]], reward="mine.py:term")


def test_seams_are_what_the_kept_words_lost_against_the_source(toy_corpus, toy_evaluator):
    example = next(example for example in toy_corpus if example.sentence.deps == ["amod", "nsubj", "ROOT", "dobj"])
    masks = [[1, 1, 1, 1], [0, 1, 1, 1], [1, 0, 1, 1], [0, 0, 0, 0]]
    rewards = rewards_of(example, masks, toy_evaluator)
    whole, broken = toy_evaluator.token_log_probs([example.sentence] * 2, pad([masks[0], masks[2]], CPU, bool)).words
    seams = rewards.terms["seams"][0].tolist()
    assert seams[0] == pytest.approx(0, abs=1e-4)
    assert seams[1] < seams[2] == pytest.approx((whole[[0, 2, 3]] - broken[:3]).relu().sum().item(), abs=1e-4)
    assert rewards.objective[0, 2].item() == pytest.approx(-seams[2] / SEAM_UNIT - PRICE * (0.75 - 0.4), abs=1e-4)
    assert rewards.objective[0].argmin() == 3


def test_the_price_follows_the_mean_length_and_the_logged_objective_does_not():
    env = BatchedCompressionEnv(ObjectiveSettings(reward="ratio", target_ratio=0.5, reference_price=1), None)
    env.reset([FOUR_WORDS])
    long, mixed = pad([[1, 1, 1, 1], [1, 1, 1, 0]], CPU, bool)[None], pad([[1, 0, 0, 0], [1, 1, 1, 0]], CPU, bool)[None]
    first, second = env.step(long), env.step(long)
    assert (second.objective < first.objective).all()
    assert torch.equal(second.on_fixed_scale, first.on_fixed_scale)
    price = env.objective.price
    env.step(mixed)  # each misses the target, but their mean does not
    assert env.objective.price == price > 1


def test_tuning_the_poster_s_terms_chooses_them():
    assert (ObjectiveSettings().fluency, ObjectiveSettings().length) == ("seams", "price")
    assert ObjectiveSettings(log_fluency=False).fluency == "mean"
    assert ObjectiveSettings(ratio_sharpness=8).length == "rcr"
    assert ObjectiveSettings(ratio_sharpness=8, length="price").length == "price"
