import math

import pytest
import torch

from rl_compress.data.numbering import UNKNOWN
from rl_compress.data.vocabulary import TokenIds, Vocabulary
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.model import LmSettings
from rl_compress.lm.pretrain import new_model
from rl_compress.training.curves import read_metrics
from rl_compress.training.device import CPU

from support import rlc, sentence_of, settings, toy_examples

SENTENCES = [example.sentence for example in toy_examples(20)]
VOCABULARY = Vocabulary.build(SENTENCES, 100, 1)
LONGEST = max(SENTENCES, key=len)


def model_with(**values):
    torch.manual_seed(0)
    return new_model(LmSettings(hidden_size=8, output_size=8, word_size=4, syntax_size=4, **values), VOCABULARY).eval()


@pytest.mark.parametrize("layers", [1, 3])
@pytest.mark.parametrize("bidirectional", [True, False])
@pytest.mark.parametrize("part", ["words", "tags", "deps"])
def test_a_token_cannot_reach_its_own_prediction(layers, bidirectional, part):
    model = model_with(layers=layers, bidirectional=bidirectional)
    ids = VOCABULARY.encode([LONGEST], CPU)
    for position in range(len(LONGEST)):
        changed = getattr(ids, part).clone()
        changed[0, position] = UNKNOWN
        moved = (model.contexts(TokenIds(**vars(ids) | {part: changed})) != model.contexts(ids)).any(-1)[0].tolist()
        assert moved == [other > position or (bidirectional and other < position) for other in range(len(LONGEST))]


def test_the_words_only_model_ignores_syntax():
    model, ids = model_with(syntax=False), VOCABULARY.encode([LONGEST], CPU)
    assert torch.equal(model(ids).words, model(TokenIds(ids.words, ids.tags.flip(1), ids.deps.flip(1))).words)


@pytest.mark.parametrize("cutoffs", [[], [4, 9]])
def test_probabilities_sum_to_one(cutoffs):
    model, ids = model_with(syntax=False, softmax_cutoffs=cutoffs), VOCABULARY.encode([LONGEST], CPU)
    model.word_classes = lambda ids: torch.full_like(ids.words, word)
    total = 0
    for word in range(len(VOCABULARY.words)):  # noqa: B007
        total += model(ids).words.exp()
    assert torch.allclose(total, torch.ones_like(total), atol=1e-5)


def test_batched_scoring_equals_scoring_each_compression_as_a_sentence(toy_evaluator):
    masks = torch.rand(6, 5, 9, generator=torch.Generator().manual_seed(0)) < 0.7
    masks[:, 4] = masks[:, 1]
    masks &= torch.arange(9) < torch.tensor([len(sentence) for sentence in SENTENCES[:6]])[:, None, None]
    masks = masks[..., : max(map(len, SENTENCES[:6]))]
    scores = toy_evaluator.fluency(SENTENCES[:6], masks).words
    for sentence, rows, row_scores in zip(SENTENCES, masks, scores, strict=False):
        for mask, score in zip(rows, row_scores, strict=True):
            items = [
                f"{w}/{t}/{d}/-1"
                for w, t, d, keep in zip(sentence.words, sentence.tags, sentence.deps, mask, strict=False)
                if keep
            ]
            ids = toy_evaluator.model.vocabulary.encode([sentence_of(" ".join(items))], CPU)
            assert score.item() == pytest.approx(math.exp(toy_evaluator.model(ids).words.mean()), rel=1e-4)


def test_pretraining_lowers_held_out_perplexity(toy_slm):
    perplexities = [row["eval/perplexity"] for row in read_metrics(toy_slm) if "eval/perplexity" in row]
    assert perplexities[-1] < perplexities[0] / 2


def test_adapting_adds_words_and_keeps_the_old_ones(tmp_path):
    (tmp_path / "own.txt").write_text("The zorblat met a zorblat today.\n" * 12)
    rlc("pretrain-slm", "--init", "bundled", "--data", "own.txt", "--out", "adapted", *settings(epochs=3))
    before, after = (Evaluator.load(run).model.vocabulary.words for run in ("bundled", "adapted"))
    assert after == [*before, "zorblat"]
    first, *_, last = (row["eval/perplexity"] for row in read_metrics(tmp_path / "adapted") if "eval/perplexity" in row)
    assert last < first


def test_unknown_words_are_not_fluent(parser):
    sentences = parser.parse(["Zorblat quixen flurbo snargle vemtosh plarnik.", "The council closed the bridge."])
    evaluator = Evaluator.load("bundled")
    nonsense, english = (evaluator.fluency([s], torch.ones(1, 1, len(s), dtype=torch.bool)).words for s in sentences)
    assert nonsense < english / 10
