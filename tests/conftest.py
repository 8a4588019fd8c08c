import os

import pytest
import torch
from hypothesis import HealthCheck, settings

import rl_compress
from rl_compress.data.corpus import Corpus
from rl_compress.lm.evaluator import Evaluator
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser

import support

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    """A new cache that knows only the parser; and one thread, which is quickest for tiny networks."""
    cache = tmp_path_factory.mktemp("cache")
    (cache / "parsers").mkdir()
    (cache / "parsers" / "en_core_web_sm").symlink_to(find_parser())
    os.environ.update(RLC_CACHE=str(cache), OMP_NUM_THREADS="1")
    torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def parser():
    return Parser(find_parser())


@pytest.fixture(scope="session")
def compressor():
    return rl_compress.load()


@pytest.fixture(scope="session")
def parse(parser):
    return lambda text: parser.parse([text])[0]


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A prepared corpus's folder."""
    return support.write_corpus(tmp_path_factory.mktemp("toy") / "corpus", support.toy_examples(200))


@pytest.fixture(scope="session")
def toy_corpus(toy):
    return Corpus.open(toy)


@pytest.fixture(scope="session")
def toy_slm(toy):
    support.rlc("pretrain-slm", "--config", "demo", "--data", toy, "--out", toy.parent / "slm", "--set", "max_steps=40")
    return toy.parent / "slm"


@pytest.fixture(scope="session")
def toy_evaluator(toy_slm):
    return Evaluator.load(toy_slm)


@pytest.fixture(scope="session")
def toy_policy(toy):
    out = toy.parent / "policy"
    support.rlc("train-supervised", "--config", "demo", "--data", toy, "--out", out, "--set", "max_steps=30")
    return out


@pytest.fixture(scope="session")
def toy_judge(toy):
    data, out = support.write_rows(toy.parent / "judged.jsonl", support.toy_judgements(150)), toy.parent / "judge"
    small = support.settings(network__encoder="''", network__source_size=8, network__mask_size=8, learning_rate=0.01)
    support.rlc("train-judge", "--data", data, "--out", out, *small, *support.settings(epochs=8))
    return out


@pytest.fixture(scope="session")
def styled_policy(toy):
    """A chain with the styles tight and light."""
    data, out = support.write_rows(toy.parent / "styles.jsonl", support.toy_sentences(100)), toy.parent / "styled"
    styles = "--policy", "birnn-chain", "--reference-field", "tight", "--reference-field", "light"
    support.rlc("train-supervised", "--config", "demo", "--data", data, "--out", out, *styles, "--set", "max_steps=30")
    return out


@pytest.fixture(scope="session")
def confident_policy(toy, styled_policy, toy_judge):
    """`styled_policy` after RL against `toy_judge`. Its entropy bonus makes it try bad outputs too."""
    models, out = ("--init", styled_policy, "--reward-model", toy_judge), toy.parent / "confident"
    values = support.settings(
        max_steps=40, evaluate_every=40, learning_rate=0.005, entropy_weight=0.5, select_by="last"
    )
    data = toy.parent / "styles.jsonl"
    support.rlc("train-policy", "--config", "demo", "--reward", "judge", "--data", data, "--out", out, *models, *values)
    return out


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    """A tiny BERT whose vocabulary splits the toy nouns in two."""
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("encoder")
    pieces = "[PAD] [UNK] [CLS] [SEP] red big old cat dog owl ##s see chase like now often".split()
    tokenizer = Tokenizer(models.WordPiece({piece: number for number, piece in enumerate(pieces)}, unk_token="[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]").save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 16}
    BertModel(BertConfig(vocab_size=len(pieces), max_position_embeddings=24, **sizes)).save_pretrained(folder)
    return folder
