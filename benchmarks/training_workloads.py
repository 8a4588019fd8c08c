"""Training, ours and the baselines. Each function returns its figures; speed.py runs each in a new process."""

import itertools
import math
import statistics
import time

import numpy as np
import torch
from measure import median_rate
from torch import nn

from rl_compress.data.batching import epoch_batches
from rl_compress.data.prepare import load_corpus
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.compression import CompressionEnv
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.model import LmSettings
from rl_compress.lm.pretrain import LanguageModelling, new_model
from rl_compress.lm.recurrent import TwoWayRecurrent
from rl_compress.policies.algorithms.chain_reinforcement import ChainReinforcement
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.registry import load_policy
from rl_compress.training.config import DEFAULT_CONFIG, read_config
from rl_compress.training.device import CPU, Processes
from rl_compress.training.task import Step

TARGET_PERPLEXITY = 450
_A2C_STEPS = 480
_LM_BATCH, _LM_STEP_LIMIT = 64, 300


def _short_corpus(data):
    """The plain env pads to the longest sentence, so outliers would be unfair to the baselines."""
    corpus = load_corpus([data])
    return corpus.select(corpus.lengths <= 50)


def _update(optimizer, loss):
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(optimizer.param_groups[0]["params"], 1.0)
    optimizer.step()


def reinforce(data):
    """From the bundled policy, with the settings that `rlc train-policy` has by default."""
    corpus, config = _short_corpus(data), ReinforceConfig(**read_config(DEFAULT_CONFIG)["reinforce"])
    env = BatchedCompressionEnv(config, Evaluator.load("bundled"))
    task = ChainReinforcement(load_policy("bundled"), env, corpus.select(np.arange(10)), config).train()
    optimizer = torch.optim.AdamW(task.model.parameters(), 1e-5, fused=True)
    batches = itertools.cycle(epoch_batches(corpus.lengths, config.batch_size, 0, 0))

    def work():
        episodes = 0
        for batch in itertools.islice(batches, 16):
            loss = task(Step([corpus[index] for index in batch], Processes("cpu")))
            _update(optimizer, loss.total / loss.count)
            episodes += loss.count
        return episodes

    return {"rate": median_rate(work)}


def plain_reinforce(data):
    """One sentence at a time: one forward pass, a step of the plain env for each word, and an update."""
    corpus, policy = _short_corpus(data), load_policy("bundled-1").policy
    env, optimizer = CompressionEnv(corpus), torch.optim.AdamW(policy.parameters(), 1e-5, fused=True)

    def work():
        for _ in range(40):
            sentence = corpus[env.reset()[1]["index"]].sentence
            choices = torch.distributions.Bernoulli(logits=policy([sentence], torch.zeros(1))[0])
            actions = choices.sample()
            reward = sum(env.step(int(action))[1] for action in actions)
            _update(optimizer, -reward * choices.log_prob(actions).sum())
        return 40

    return {"rate": median_rate(work)}


def a2c(data):
    """Stable-Baselines3 with its defaults on 8 plain envs, and a two-layer BiLSTM of the bundled policy's width."""
    from stable_baselines3 import A2C
    from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
    from stable_baselines3.common.vec_env import DummyVecEnv

    class Reader(BaseFeaturesExtractor):
        def __init__(self, space):
            super().__init__(space, 256)
            sizes = {"words": 96, "tags": 32, "deps": 32}
            self.tables = nn.ModuleDict(
                {name: nn.Embedding(int(space[name].high[0]) + 1, size) for name, size in sizes.items()}
            )
            self.layers = nn.ModuleList([TwoWayRecurrent("lstm", 160, 128), TwoWayRecurrent("lstm", 256, 128)])

        def forward(self, seen):
            lengths = (seen["words"] > 0).sum(1)
            states = torch.cat(
                [table(seen[name][:, : lengths.max()].long()) for name, table in self.tables.items()], -1
            )
            for layer in self.layers:
                states = layer(states, lengths)
            return states[torch.arange(len(states)), seen["position"][:, 0].long().clamp(max=states.shape[1] - 1)]

    corpus, evaluator = _short_corpus(data), Evaluator.load("bundled")
    envs = DummyVecEnv([lambda: CompressionEnv(corpus, evaluator)] * 8)
    model = A2C("MultiInputPolicy", envs, policy_kwargs={"features_extractor_class": Reader}, device="cpu", seed=0)

    def work():
        model.learn(_A2C_STEPS, reset_num_timesteps=False)
        return _A2C_STEPS / corpus.lengths.mean()  # a step is a word

    return {"rate": median_rate(work)}


def _seconds_to_target(data, is_baseline, seed):
    corpus = load_corpus([data])
    dev, corpus = corpus.select(np.arange(100)), corpus.select(np.arange(100, len(corpus)))
    settings = LmSettings(softmax_cutoffs=[]) if is_baseline else LmSettings()
    torch.manual_seed(seed)
    model = new_model(
        settings, Vocabulary.build((each.sentence for each in corpus), settings.max_words, settings.min_count)
    )
    task, optimizer = LanguageModelling(model, dev), torch.optim.AdamW(model.parameters(), 4e-3, fused=True)
    unsorted = np.array_split(np.random.default_rng(seed).permutation(len(corpus)), math.ceil(len(corpus) / _LM_BATCH))
    batches = unsorted if is_baseline else epoch_batches(corpus.lengths, _LM_BATCH, seed, 0)
    seconds = tokens = 0.0
    for step, batch in enumerate(itertools.islice(itertools.cycle(batches), _LM_STEP_LIMIT), 1):
        started, examples = time.perf_counter(), [corpus[index] for index in batch]
        count = int(corpus.lengths[batch].sum())
        loss = _padded_loss(model, examples) if is_baseline else task(Step(examples, Processes("cpu"))).total
        _update(optimizer, loss / count)
        seconds, tokens = seconds + time.perf_counter() - started, tokens + count
        if step % 2 == 0:
            with torch.no_grad():
                if task.evaluate()[1]["eval/perplexity"] <= TARGET_PERPLEXITY:
                    return seconds, tokens * _flops_per_token(model, dev) / seconds
    raise SystemExit(f"perplexity {TARGET_PERPLEXITY} was not reached in {_LM_STEP_LIMIT} steps")


def _padded_loss(model, examples):
    ids = model.vocabulary.encode([each.sentence for each in examples], CPU)
    hidden = nn.functional.gelu(model.mix(model.contexts(ids))).flatten(0, 1)
    heads = (model.output, model.word_classes(ids)), (model.tag_output, ids.tags), (model.dep_output, ids.deps)
    losses = sum(
        nn.functional.cross_entropy(head(hidden), wanted.flatten(), reduction="none") for head, wanted in heads
    )
    return (losses * ids.present.flatten()).sum()


def _flops_per_token(model, dev):
    """Six for each weight that a real token meets, forward and backward. A softmax tail counts when it is used."""
    ids = model.vocabulary.encode([each.sentence for each in dev], CPU)
    classes, edges = model.word_classes(ids)[ids.present], [*model.settings.softmax_cutoffs, math.inf]
    shares = {
        f"output.tail.{n}.": ((classes >= low) & (classes < high)).float().mean().item()
        for n, (low, high) in enumerate(itertools.pairwise(edges))
    }
    matrices = [
        (name, weight)
        for name, weight in model.named_parameters()
        if weight.dim() == 2 and name.split(".")[0] not in ("words", "tags", "deps")
    ]
    return 6 * sum(weight.numel() * shares.get(name[: len("output.tail.0.")], 1) for name, weight in matrices)


def pretraining(data, is_baseline=False):
    runs = [_seconds_to_target(data, is_baseline, seed) for seed in range(3)]
    seconds, flops = map(statistics.median, zip(*runs, strict=True))
    square = torch.randn(1024, 1024)
    peak = median_rate(lambda: sum(2 * len(square @ square) ** 3 for _ in range(10)))
    return {"rate": 1 / seconds, "seconds": seconds, "gflops": flops / 1e9, "matrix_product_gflops": peak / 1e9}


def plain_pretraining(data):
    return pretraining(data, is_baseline=True)
