"""Which Hugging Face models can be read, and which are refused by name."""

import shutil
from pathlib import Path

import pytest
import torch
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, AutoTokenizer

from rl_compress.errors import RlcError
from rl_compress.lm.causal import CausalLm
from rl_compress.lm.hub import load_tokenizer
from rl_compress.lm.word_encoder import _FAMILIES, EncoderSettings, WordEncoder, encoder_assets
from rl_compress.training.device import CPU

from support import toy_examples

SENTENCES = [example.sentence for example in toy_examples(3)]
RELATIVE = {"relative_attention": True, "position_buckets": 32, "pos_att_type": ["p2c", "c2p"]}


def saved(family, encoder, kind=AutoModel, **changes):
    """A tiny one, with the toy tokenizer."""
    sizes = {"hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 2, "vocab_size": 20, "pad_token_id": 0}
    config = AutoConfig.for_model(family, **sizes | changes)
    shutil.copytree(encoder, family)
    kind.from_config(config).save_pretrained(family)
    return family


def opened(name):
    word_encoder = WordEncoder(EncoderSettings(encoder=name, encoder_layers=[1, 2]), encoder_assets(name))
    word_encoder.fetch_frozen()
    return word_encoder


@pytest.mark.parametrize("family", _FAMILIES)
def test_each_family_is_read_the_same_in_any_batch(family, encoder):
    word_encoder = opened(saved(family, encoder))
    together, alone = word_encoder(SENTENCES, CPU), word_encoder(SENTENCES[:1], CPU)
    assert together.shape[-1] == 32
    assert torch.allclose(together[0, : alone.shape[1]], alone[0], atol=1e-4)


def test_deberta_gives_the_same_without_its_unused_distances(encoder):
    name, pieces = saved("deberta-v2", encoder, **RELATIVE), torch.tensor([[2, 7, 10, 11, 8, 3]])
    plain = AutoModel.from_pretrained(name)(pieces, output_hidden_states=True).hidden_states[2]
    assert torch.allclose(opened(name).network(pieces).last_hidden_state, plain, atol=1e-5)


@pytest.mark.parametrize("family", ["xlnet", "albert", "t5"])
def test_the_others_are_refused_by_name(family):
    AutoConfig.for_model(family).save_pretrained("model")
    with pytest.raises(RlcError, match=f"is a {family} model"):
        encoder_assets("model")


def test_a_model_without_a_tokenizer_is_refused(encoder):
    for file in Path(saved("bert", encoder)).glob("tokenizer*"):
        file.unlink()
    with pytest.raises(RlcError, match="tokenizer"):
        encoder_assets("bert")


def test_a_masked_model_is_no_causal_judge(encoder):
    from transformers import AutoTokenizer

    name = saved("roberta", encoder, AutoModelForMaskedLM, initializer_range=0.5)
    AutoTokenizer.from_pretrained(name, bos_token="[CLS]").save_pretrained(name)
    with pytest.raises(RlcError, match="not a causal"):
        CausalLm(name)


def test_a_tokenizer_is_fetched_where_only_the_config_is_cached(encoder, monkeypatch):
    AutoConfig.from_pretrained(encoder).save_pretrained("cached")
    real = AutoTokenizer.from_pretrained

    def fetch(name, local_files_only=False, **_):
        return real("cached" if local_files_only else encoder)

    monkeypatch.setattr(AutoTokenizer, "from_pretrained", fetch)
    assert "cat" in load_tokenizer("owner/name").get_vocab()
