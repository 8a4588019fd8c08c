"""Every learned system: it fits a toy task, is saved whole, and is not swayed by padding."""

import json
import shutil
from pathlib import Path

import pytest
import torch
from scipy.special import expit

from rl_compress.data.padding import token_mask
from rl_compress.files import cache_dir
from rl_compress.models.files import MODEL_FILE
from rl_compress.models.pieces import WordPieces
from rl_compress.policies.predict import keep_logits
from rl_compress.policies.registry import POLICIES, load_policy, new_policy
from rl_compress.training.weights import read_tensors

from support import REPOSITORY, refusal, rlc, run_info, sentence_of, settings, toy_examples

LEARNED = [name for name in POLICIES if name not in ("ilp", "bert")]
SENTENCES = [example.sentence for example in toy_examples(8, seed=1)]


def train(name, toy, encoder, out="run", **changes):
    network = {"network__encoder": encoder} if name.startswith("bert") else {"network__hidden_size": 16}
    network |= {"network__encoder_layers": [1, 2], "network__hidden_size": 16} if name == "bert-chain" else {}
    values = {"max_steps": 60, "epochs": 20, "batch_size": 16, "learning_rate": 0.02} | network | changes
    rlc("train-supervised", "--policy", name, "--data", toy, "--out", out, *settings(**values))
    return Path(out)


@pytest.mark.parametrize("name", LEARNED)
def test_it_fits_a_toy_task(name, toy, encoder):
    run = train(name, toy, encoder)
    assert run_info(run)["metrics"]["eval/f1"] > 0.97
    policy = load_policy(run).policy
    for together, sentence in zip(keep_logits(policy, SENTENCES), SENTENCES, strict=True):
        assert expit(together) == pytest.approx(expit(keep_logits(policy, [sentence])[0]), abs=2e-5)
    if name != "bert-bi-tf":
        assert (
            rlc("compress", "--model", run, "--decoder", "threshold", "big cats chase old dogs now").stdout
            == "cats chase dogs\n"
        )


@pytest.mark.parametrize("name", LEARNED)
def test_mixed_precision_agrees_with_float32(name, toy_corpus, encoder):
    """The CPU's autocast stands in for the GPU's: both refuse a mix of types."""
    torch.manual_seed(0)
    network = {"encoder": str(encoder), "encoder_layers": [2]} if "bert" in name else {}
    policy = new_policy(name, network, toy_corpus).policy.eval()
    ratios, gold = torch.zeros(len(SENTENCES)), token_mask(SENTENCES, policy.device)
    expected = policy.supervised_loss(SENTENCES, ratios, gold, 0.0).item()
    with torch.autocast("cpu", torch.bfloat16):
        loss = policy.supervised_loss(SENTENCES, ratios, gold, 0.0)
        assert policy.decide(SENTENCES, ratios).shape == gold.shape
    loss.backward()
    assert loss.item() == pytest.approx(expected, rel=0.02)


def test_a_student_learns_what_the_guards_do():
    """By its own threshold this teacher keeps almost nothing, where the guards keep a whole clause."""
    changes = settings(teacher_network__threshold=0.999999999, epochs=8, batch_size=8, network__min_count=1)
    arguments = ["train-supervised", "--config", "student", *changes]
    rlc(*arguments, "--out", "guarded")
    rlc(*arguments, "--out", "bare", *settings(teacher_decoder="threshold"))
    guarded, bare = (run_info(Path(run))["metrics"]["eval/ratio"] for run in ("guarded", "bare"))
    assert 0.6 > guarded > bare + 0.1


@pytest.mark.parametrize("name", ["lstm-par-pres", "slahan", "bert-tri"])
def test_history_is_read_the_same_way_in_sampling_and_in_training(name, toy_corpus, encoder):
    torch.manual_seed(0)
    policy = new_policy(name, {"encoder": str(encoder)} if "bert" in name else {}, toy_corpus).policy.eval()
    ratios = torch.zeros(len(SENTENCES))
    distribution = policy.distribution(SENTENCES, ratios)
    masks = distribution.sample(3)
    as_drawn = distribution.logits_along(masks)
    assert torch.allclose(as_drawn, policy.logits_along(SENTENCES, ratios, masks), atol=1e-5)
    assert not torch.allclose(as_drawn[:, 0], as_drawn[:, 1])


def test_a_wide_beam_finds_the_likeliest_mask(toy_corpus):
    torch.manual_seed(1)
    policy = new_policy("lstm-par-pres", {}, toy_corpus).policy.eval()
    for parameter in policy.parameters():
        parameter.data *= 6
    sentence = next(sentence for sentence in SENTENCES if len(sentence) == 6)
    masks = (torch.arange(64)[:, None] >> torch.arange(6) & 1).bool()[None]
    logits = policy.logits_along([sentence], torch.zeros(1), masks)
    likeliest = torch.nn.functional.logsigmoid(torch.where(masks, logits, -logits)).sum(-1).argmax()
    assert policy.beam_search([sentence, max(SENTENCES, key=len)], 64)[0, :6].tolist() == masks[0, likeliest].tolist()


def test_a_bert_run_needs_no_encoder_and_windows_long_text(toy, encoder):
    shutil.copytree(encoder, "copy")
    run = train("bert", toy, "copy")
    shutil.rmtree("copy")
    long = sentence_of(" ".join(["big/JJ/dep/-1"] + ["cats/NNS/dep/0", "old/JJ/dep/0"] * 40))
    policy = load_policy(run).policy
    assert len(keep_logits(policy, [long])[0]) == len(long)
    windows = WordPieces(policy.assets["tokenizer"], 1, 22).windows([SENTENCES[0], long])
    assert max(map(len, windows.pieces)) == 22
    assert [windows.pieces[window][place] for window, place in windows.words[1]] == [5] + [7, 6] * 40  # first pieces


def test_the_oracle_is_marked_and_cannot_compress(toy, encoder):
    train("bert-bi", toy, encoder, "bi", max_steps=5)
    rlc("train-supervised", "--policy", "bert-bi-tf", "--init", "bi", "--data", toy, "--out", "tf", *settings(epochs=0))
    assert "oracle" in refusal("compress", "--model", "tf", "Cats sleep.")
    assert "tf (oracle)" in rlc("evaluate", "--model", "tf", "--data", toy).stdout


def test_history_heads_leave_a_cached_encoder_alone(toy, encoder):
    tuned = train("bert-uni", toy, encoder, "uni")
    head = train("bert-bi", toy, tuned, "bi", network__frozen_layers="all")
    assert run_info(head)["metrics"]["eval/f1"] > 0.97
    before, after = (read_tensors(run / MODEL_FILE) for run in (tuned, head))
    assert all(torch.equal(before[name], after[name]) for name in before if name.startswith("encoder."))


def test_a_damaged_feature_cache_is_named(toy, encoder):
    train("bert", toy, encoder, network__frozen_layers="all", max_steps=1)
    caches = list((cache_dir() / "features").iterdir())
    for path in caches:
        path.write_bytes(path.read_bytes()[:50])
    changes = settings(network__encoder=encoder, network__frozen_layers="all")
    assert "safe to delete" in refusal("train-supervised", "--policy", "bert", "--data", toy, *changes)
    for path in caches:
        path.unlink()


def test_frozen_lower_layers(toy_corpus, encoder):
    policy = new_policy("bert", {"encoder": str(encoder), "frozen_layers": 1}, toy_corpus).policy
    trained = {name.split(".")[2] for name, parameter in policy.encoder.named_parameters() if parameter.requires_grad}
    assert trained == {"1"}


@pytest.mark.parametrize("name", ["bert", "bert-tri"])
def test_bert_learns_from_a_reward(name, toy, encoder):
    values = settings(
        network__encoder=encoder, max_steps=60, learning_rate=0.005, kl_weight=0, batch_size=16, entropy_weight=0.05
    )
    rlc("train-policy", "--policy", name, "--init", "random", "--reward", "f1", "--data", toy, "--out", "run", *values)
    assert run_info(Path("run"))["metrics"]["eval/f1"] > 0.95


def test_word_vectors_start_the_embedding(toy_corpus):
    Path("glove.txt").write_text("Cats 1 0 0\ndogs 2 0 0\nunseen 0 0 1\n")
    policy = new_policy("wang", {"vectors": "glove.txt", "word_size": 3}, toy_corpus).policy
    cats, dogs = (policy.embedding.words.weight[policy.vocabulary.words.index(word)] for word in ("cats", "dogs"))
    assert cats[0] > 0
    assert torch.allclose(dogs, 2 * cats)


def test_the_example_plug_ins_work_from_another_folder(toy, toy_slm):
    shutil.copytree(REPOSITORY / "examples", "mine")
    policy, reward = "mine/window_policy.py:WindowPolicy", "slm+mine.short_words_reward:ShortWords"
    plug_ins = "--policy", policy, "--reward", reward, "--slm", toy_slm
    rlc("train-policy", "--config", "demo", *plug_ins, "--data", toy, "--out", "run", *settings(max_steps=4))
    assert "rewards/ShortWords/mean" in Path("run/metrics.jsonl").read_text()
    assert "--trust-code" in refusal("compress", "--model", "run", "Cats sleep.")
    result = rlc(
        "evaluate", "--model", "run", "--trust-code", "--decoder", "threshold", "--data", toy, "--format", "json"
    )
    assert json.loads(result.stdout)["f1"] > 0.9


def test_int8_agrees_with_the_plain_encoder(toy, encoder):
    run, texts = train("bert", toy, encoder), [sentence.text for sentence in SENTENCES]
    arguments = ["compress", "--model", run, "--decoder", "threshold", *texts]
    assert rlc(*arguments, "--int8").stdout == rlc(*arguments).stdout
    assert "for BERT taggers" in refusal("compress", "--int8", "Cats sleep.")


def test_a_chain_has_every_decoder_and_a_tagger_no_chain(toy, toy_policy, encoder):
    run = train("birnn-chain", toy, encoder)
    for decoder in ([], ["--decoder", "chain"], ["--decoder", "tree"]):
        output = rlc(
            "compress", "--model", run, *decoder, "--max-words", 4, "--keep", "old", "big cats chase old dogs now"
        )
        assert output.stdout == "cats chase old dogs\n"
    assert json.loads(rlc("evaluate", "--model", run, "--data", toy, "--format", "json").stdout)["decoder"] == "chain"
    assert "needs a chain policy" in refusal("compress", "--model", toy_policy, "--decoder", "chain", "Cats see owls.")


def test_a_chain_that_starts_from_a_tagger_agrees_with_it(toy, toy_policy):
    rlc(
        "train-supervised",
        "--policy",
        "birnn-chain",
        "--init",
        toy_policy,
        "--data",
        toy,
        "--out",
        "run",
        *settings(epochs=0),
    )
    tagger, chain = (keep_logits(load_policy(run).policy, SENTENCES[:1])[0] for run in (toy_policy, "run"))
    assert torch.tensor(chain).sigmoid().tolist() == pytest.approx(torch.tensor(tagger).sigmoid().tolist(), abs=0.01)
