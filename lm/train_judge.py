"""Training the judge on judgements."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import optimize
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from rl_compress.auc import roc_auc
from rl_compress.console import notice
from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Corpus
from rl_compress.data.judgements import MARKS, Judged, load_judgements
from rl_compress.data.padding import pad
from rl_compress.english.rules.catalogue import Rule
from rl_compress.errors import RlcError
from rl_compress.files import file_digest
from rl_compress.lm.judge import Judge, JudgeSettings
from rl_compress.lm.word_encoder import encoder_assets
from rl_compress.models.files import BUNDLED, find_model, model_fingerprint
from rl_compress.text.sentence import Sentence
from rl_compress.training.config import TrainingConfig
from rl_compress.training.datasets import split_datasets
from rl_compress.training.device import Processes
from rl_compress.training.loop import train
from rl_compress.training.run import RunOptions
from rl_compress.training.task import Loss, Step, Task

Judgements = Mapping[str, Sequence[Judged]]  # by the source's text
# Calibration is held near "no change" as if by this many judgements, so that a handful cannot make it extreme.
_CALIBRATION_PRIOR = 5.0


class JudgeConfig(TrainingConfig):
    section = "judge"

    network: JudgeSettings = JudgeSettings()  # ignored with `init`
    epochs: PositiveInt = 4
    batch_size: PositiveInt = 24
    learning_rate: PositiveFloat = 1.5e-3
    weight_decay: NonNegativeFloat = 0.05
    warmup_share: float = 0.05


class Judging(Task):
    unit = "judgements"
    model: Judge

    def __init__(self, judge: Judge, judged: Judgements, dev: Corpus, dev_judged: Judgements) -> None:
        super().__init__()
        self.model, self._judged, self._dev_judged = judge, judged, dev_judged
        self.header = {"role": "judge", "network": judge.settings.model_dump(mode="json"), "assets": judge.assets}
        self._dev = [example.sentence for example in dev]
        if judge.word_encoder:
            judge.word_encoder.cache_features()

    def _predict(self, sentences: Sequence[Sentence], judged: Judgements) -> tuple[Tensor, Tensor]:
        """Logits and labels, each [judgements, marks + 1]. A mark that was not given is NaN."""
        device, own = self.model.calibration.device, [judged[sentence.text] for sentence in sentences]
        most = max(map(len, own))
        masks = pad([each[min(n, len(each) - 1)].mask for each in own for n in range(most)], device, bool)
        logits = self.model(sentences, self.model.evaluator.read(sentences, masks.unflatten(0, (len(own), most))))
        labels = [[*(one.marks.get(m, np.nan) for m in MARKS), one.is_acceptable] for each in own for one in each]
        return logits[pad([[True] * len(each) for each in own], device, bool)], torch.tensor(
            labels, device=device
        ).float()

    def forward(self, step: Step) -> Loss:
        logits, labels = self._predict([example.sentence for example in step.examples], self._judged)
        given = ~labels.isnan()
        return Loss(binary_cross_entropy_with_logits(logits[given], labels[given], reduction="sum"), len(labels), {})

    def _held_out(self) -> tuple[np.ndarray, np.ndarray]:
        def predict(indices: list[int]) -> Sequence[Tensor]:
            sentences = [self._dev[index] for index in indices]
            pairs = torch.stack(self._predict(sentences, self._dev_judged), 1)
            return pairs.split([len(self._dev_judged[sentence.text]) for sentence in sentences])

        pairs = torch.cat(map_by_length(predict, [len(sentence) for sentence in self._dev], 1024)).cpu().numpy()
        return pairs[:, 0], pairs[:, 1]

    def evaluate(self) -> tuple[float, Mapping[str, float]]:
        logits, labels = self._held_out()
        metrics = {}
        for column, tag in enumerate([*(f"eval/auc/{mark}" for mark in MARKS), "eval/auc"]):
            given = ~np.isnan(labels[:, column])
            if len(set(labels[given, column])) == 2:
                metrics[tag] = float(roc_auc(logits[given, column], labels[given, column]))
        _, metrics["eval/log_loss"] = _calibrated(logits[:, -1], labels[:, -1])
        return -metrics["eval/log_loss"], metrics

    def finish(self) -> None:
        logits, labels = self._held_out()
        self.model.calibration.copy_(torch.from_numpy(_calibrated(logits[:, -1], labels[:, -1])[0]))


def _calibrated(logits: np.ndarray, labels: np.ndarray) -> tuple[np.ndarray, float]:
    """Platt scaling: the scale and shift, and the mean log loss that is left."""

    def loss(line: Any) -> float:
        misses = np.logaddexp(0, (1 - 2 * labels) * (line[0] * logits.astype(float) + line[1])).sum()
        return (misses + _CALIBRATION_PRIOR * ((line[0] - 1) ** 2 + line[1] ** 2)) / len(labels)

    best = optimize.minimize(loss, [1.0, 0.0])
    return best.x, float(best.fun)


def train_judge(config: JudgeConfig, options: RunOptions) -> None:
    if not config.data:
        raise RlcError("name the judgements or filled rating sheets with --data")
    processes = Processes(options.device)
    corpus, judged = load_judgements(config.data, config.parser, config.read)
    notice(
        f"Data: {', '.join(config.data)} ({sum(map(len, judged.values())):,} judgements of {len(corpus):,} sentences)"
    )
    dev, dev_judged = load_judgements(config.dev, config.parser, config.read) if config.dev else (None, judged)
    corpus, dev = split_datasets(config, corpus, dev)
    inputs = {"judgements": " ".join(file_digest(Path(path)) for path in (*config.data, *config.dev))}
    torch.manual_seed(config.seed)
    if config.init:
        judge = Judge.load(config.init, processes.device)
        inputs["starting judge"] = judge.fingerprint
    else:
        assets = {"evaluator": model_fingerprint(*find_model(BUNDLED, "evaluator")), "rules": list(Rule.__members__)}
        encoder = config.network.encoder
        judge = Judge(config.network, assets | (encoder_assets(encoder) if encoder else {}), processes.device)
    train(Judging(judge, judged, dev, dev_judged), corpus, config, options, processes, inputs)
