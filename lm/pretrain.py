"""Pretraining the evaluator."""

import math
from collections.abc import Mapping

import torch
from pydantic import PositiveFloat, PositiveInt

from rl_compress.console import notice
from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Corpus
from rl_compress.data.numbering import UNKNOWN
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.lm.evaluator import Evaluator, evaluator_header
from rl_compress.lm.model import LmSettings, SyntaxLM
from rl_compress.models.files import warn_of_other_parser
from rl_compress.training.config import TrainingConfig
from rl_compress.training.datasets import load_datasets, with_default_data
from rl_compress.training.device import CPU, Processes, device_of
from rl_compress.training.loop import train
from rl_compress.training.run import RunOptions, resumed_header
from rl_compress.training.task import Loss, Step, Task
from rl_compress.training.weights import load_grown


class PretrainConfig(TrainingConfig):
    section = "lm"

    network: LmSettings = LmSettings()  # with `init`, only max_words and min_count apply, to the new words
    batch_size: PositiveInt = 64
    learning_rate: PositiveFloat = 4e-3


class LanguageModelling(Task):
    unit = "tokens"
    model: SyntaxLM

    def __init__(self, model: SyntaxLM, dev: Corpus) -> None:
        super().__init__()
        self.model = model
        self.header = evaluator_header(model, dev.parser)
        self._dev = [example.sentence for example in dev]

    def forward(self, step: Step) -> Loss:
        sentences = [example.sentence for example in step.examples]
        log_probs = self.model(self.model.vocabulary.encode(sentences, device_of(self.model)))
        words, syntax = -log_probs.words.sum(), -(log_probs.tags + log_probs.deps).sum()
        return Loss(words + syntax, sum(map(len, sentences)), {"train/word_loss": words, "train/syntax_loss": syntax})

    def evaluate(self) -> tuple[float, Mapping[str, float]]:
        def sums(indices: list[int]) -> list[list[float]]:
            ids = self.model.vocabulary.encode([self._dev[index] for index in indices], device_of(self.model))
            log_probs = self.model(ids)
            return torch.stack([log_probs.words.sum(1), (log_probs.tags + log_probs.deps).sum(1)], 1).tolist()

        lengths = [len(sentence) for sentence in self._dev]
        words, syntax = (-sum(column) / sum(lengths) for column in zip(*map_by_length(sums, lengths), strict=True))
        metrics = {"eval/perplexity": math.exp(min(words, 50))}
        if self.model.predicts_syntax:
            metrics["eval/syntax_perplexity"] = math.exp(min(syntax, 50))
        # The charge for unknown words is a constant, and the scores that older checkpoints hold are without it.
        unknown = self.model.vocabulary.encode(self._dev, CPU).words == UNKNOWN
        return -words - syntax + self.model.unknown_charge * int(unknown.sum()) / sum(lengths), metrics


def new_model(settings: LmSettings, vocabulary: Vocabulary) -> SyntaxLM:
    cutoffs = sorted({cutoff for cutoff in settings.softmax_cutoffs if cutoff < len(vocabulary.words) - 1})
    return SyntaxLM(settings.model_copy(update={"softmax_cutoffs": cutoffs}), vocabulary)


def pretrain(config: PretrainConfig, options: RunOptions) -> None:
    processes = Processes(options.device)
    config = with_default_data(config)
    start = Evaluator.load(config.init) if config.init else None
    corpus, dev = load_datasets(config)
    torch.manual_seed(config.seed)
    sentences = (example.sentence for example in corpus)
    vocabulary = Vocabulary.build(sentences, config.network.max_words, config.network.min_count)
    if header := resumed_header(options):
        vocabulary = Vocabulary(**header["vocabulary"])
    inputs = {"dev data": dev.fingerprint}
    if start:
        warn_of_other_parser(start.parser, corpus.parser, f"the evaluator {config.init}")
        model = SyntaxLM(start.model.settings, start.model.vocabulary.extended_by(vocabulary))
        load_grown(model, start.model.state_dict())
        added = len(model.vocabulary.words) - len(start.model.vocabulary.words)
        notice(f"Starting from the evaluator {config.init}, with {added:,} new words")
        inputs["starting evaluator"] = start.fingerprint
    else:
        model = new_model(config.network, vocabulary)
    train(LanguageModelling(model, dev), corpus, config, options, processes, inputs)
