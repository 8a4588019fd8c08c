"""`make gpu-check CORPUS=DIR`: does a device agree with the CPU, and how fast does it train?

It needs a corpus from `rlc prepare`, with references. It downloads nothing: every network starts from random weights.
"""

import copy
import tempfile
from pathlib import Path

import click
import numpy as np
import torch

from rl_compress.data.corpus import Corpus
from rl_compress.data.padding import token_mask
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.pretrain import PretrainConfig, pretrain
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.algorithms.supervised import SupervisedConfig
from rl_compress.policies.algorithms.train_policy import train_policy
from rl_compress.policies.algorithms.train_supervised import train_supervised
from rl_compress.policies.registry import load_policy
from rl_compress.training.curves import read_metrics
from rl_compress.training.device import CPU, choose_device, mixed_precision
from rl_compress.training.run import RunOptions
from rl_compress.training.stopping import Stopped

# bfloat16 keeps about three digits.
TOLERANCE = 0.05


def random_encoder(corpus, folder):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

    words = dict.fromkeys(
        [
            "[PAD]",
            "[UNK]",
            "[CLS]",
            "[SEP]",
            *(t for i in range(min(500, len(corpus))) for t in corpus[i].sentence.tokens),
        ]
    )
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(tokenizer_object=tokenizer, unk_token="[UNK]").save_pretrained(folder)
    sizes = {"hidden_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 512}
    BertModel(BertConfig(vocab_size=len(words), **sizes)).save_pretrained(folder)
    return str(folder)


def train_across_devices(trainer, config, out, device):
    """The first step is on the CPU, so that a checkpoint has to move."""
    try:
        trainer(config, RunOptions(out, device="cpu", deadline=1e-9))
    except Stopped:
        trainer(config, RunOptions(out, resume=True, device=device))
    tag, rates = next(
        (tag, [row[tag] for row in read_metrics(out) if tag in row])
        for row in read_metrics(out)
        for tag in row
        if tag.startswith("time/")
    )
    print(f"{out.name}: {np.median(rates):,.0f} {tag.removeprefix('time/').replace('_', ' ')}")


@torch.no_grad()
def check_agreement(name, model, compute, device):
    expected = compute(model, CPU)
    with mixed_precision(device):
        found = compute(copy.deepcopy(model).to(device), device).float().cpu()
    error = ((found - expected).abs().mean() / expected.abs().mean()).item()
    print(f"{name}: differs from the CPU by {error:.2%}")
    return error < TOLERANCE


@click.command()
@click.argument("corpus_folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--device", "device_name", default="cuda", show_default=True)
@click.option("--steps", default=30, show_default=True)
def main(corpus_folder, device_name, steps):
    try:
        device, corpus = choose_device(device_name), Corpus.open(corpus_folder)
    except RlcError as error:
        raise click.ClickException(str(error)) from error
    sentences = [corpus[index].sentence for index in range(min(32, len(corpus)))]
    present = token_mask(sentences, CPU)
    masks = (torch.rand(len(sentences), 4, present.shape[1]) < 0.5) & present[:, None]
    shared = {"data": [str(corpus_folder)], "max_steps": steps, "epochs": 100, "dev_sentences": 50, "log_every": 2}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        train_across_devices(pretrain, PretrainConfig(**shared), folder / "evaluator", device_name)
        model = Evaluator.load(folder / "evaluator").model
        agrees = [
            check_agreement("R_SLM", model, lambda m, on: Evaluator(m).fluency(sentences, masks.to(on)).words, device)
        ]
        bert = {"encoder": random_encoder(corpus, folder / "encoder")}
        for policy, network in {"birnn": {}, "bert-uni": bert, "bert-bi": bert}.items():
            start, tuned = folder / policy, folder / f"{policy} REINFORCE"
            train_across_devices(
                train_supervised, SupervisedConfig(policy=policy, network=network, **shared), start, device_name
            )
            config = ReinforceConfig(init=str(start), slm=str(folder / "evaluator"), **shared)
            train_across_devices(lambda *arguments: train_policy(*arguments, {}), config, tuned, device_name)

            def logits(network, on):
                return (
                    network.logits_along(sentences, torch.zeros(len(sentences), device=on), masks.to(on))
                    * present.to(on)[:, None]
                )

            agrees.append(check_agreement(f"{policy} logits", load_policy(tuned).policy, logits, device))
    if not all(agrees):
        raise click.ClickException(f"{device_name} disagrees with the CPU by more than {TOLERANCE:.0%}")
    print(f"{device_name} agrees with the CPU.")


if __name__ == "__main__":
    main()
