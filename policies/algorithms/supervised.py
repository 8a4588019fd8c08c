"""Training a policy on references, or on a teacher's labels."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat

from rl_compress.console import notice
from rl_compress.data.corpus import Corpus, Example
from rl_compress.data.padding import pad
from rl_compress.decoding.request import Request
from rl_compress.errors import RlcError
from rl_compress.plugins import is_plugin
from rl_compress.policies.algorithms.monitoring import calibrate_on, held_out_summary
from rl_compress.policies.base import Policy
from rl_compress.policies.predict import held_out_masks, threshold_masks
from rl_compress.policies.registry import (
    DEFAULT_POLICY,
    TREE_ILP,
    NamedPolicy,
    load_policy,
    new_policy,
    policy_settings,
    starting_policy,
    with_training_defaults,
)
from rl_compress.policies.systems import PolicySystem
from rl_compress.text.overlap import position_overlap
from rl_compress.text.sentence import Mask
from rl_compress.training.config import TrainingConfig
from rl_compress.training.datasets import keep_only, load_datasets, with_default_data
from rl_compress.training.device import Processes
from rl_compress.training.loop import train
from rl_compress.training.randomness import sentence_noise
from rl_compress.training.run import RunOptions
from rl_compress.training.task import Loss, Step, Task


class SupervisedConfig(TrainingConfig):
    section = "supervised"

    policy: str | None = None  # by default that of `init`, or birnn
    network: dict[str, Any] = {}  # the policy's own settings
    labels: Literal["auto", "references", "teacher"] = "auto"  # auto: references if the data has any
    teacher: str = TREE_ILP  # `ilp`, fitted to the data, or a run
    teacher_network: dict[str, Any] = {}
    teacher_decoder: Literal["threshold", "tree", "chain"] = "threshold"  # the last two obey the rules
    ratio_share: float = Field(default=0.0, ge=0, le=1)  # of sentences whose label's ratio the policy is told
    epochs: NonNegativeInt = 5  # 0 saves `init` under new settings, such as another decoding
    learning_rate: PositiveFloat = 3e-3

    def plugins(self) -> list[str]:
        return [self.policy] if self.policy and is_plugin(self.policy) else []


class Imitation(Task):
    unit = "tokens"
    model: Policy

    def __init__(self, named: NamedPolicy, teacher: Policy | None, dev: Corpus, config: SupervisedConfig) -> None:
        super().__init__()
        self.model, self.header = named.policy, named.header()
        self.model.begin_training()
        self._teacher = teacher.requires_grad_(False) if teacher else None
        self._config = config
        self._dev = list(dev)
        self._dev_labels = self._teacher_labels(self._dev) if teacher else None

    def _teacher_labels(self, examples: Sequence[Example]) -> list[Mask]:
        assert self._teacher
        teacher, sentences = self._teacher.eval(), [example.sentence for example in examples]
        if self._config.teacher_decoder != "threshold":
            return PolicySystem(teacher, self._config.teacher_decoder)(sentences, Request())
        return threshold_masks(teacher, sentences)

    def forward(self, step: Step) -> Loss:
        sentences, device = [example.sentence for example in step.examples], self.model.device
        draws = sentence_noise(len(sentences), 2, device)
        if self._teacher:
            labels = self._teacher_labels(step.examples)
        else:
            choices = [example.deletions for example in step.examples]
            labels = [
                each[int(draw * len(each))].mask for each, draw in zip(choices, draws[:, 0].tolist(), strict=True)
            ]
        is_told = draws[:, 1] < self._config.ratio_share
        ratios = torch.tensor([sum(mask) / len(mask) for mask in labels], device=device) * is_told
        loss = self.model.supervised_loss(sentences, ratios, pad(labels, device, bool), step.progress)
        return Loss(loss, sum(map(len, sentences)), {})

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        masks = held_out_masks(self.model, self._dev)
        summary = held_out_summary(self._dev, masks)
        if self._dev_labels:  # with a teacher, no reference has a say in which checkpoint is kept
            pairs = zip(masks, self._dev_labels, strict=True)
            summary["eval/teacher_f1"] = fmean(position_overlap(*pair).f1 for pair in pairs)
        return float(summary.get("eval/teacher_f1", summary.get("eval/f1", 0.0))), summary

    def finish(self) -> None:
        calibrate_on(self.model, self._dev)


def train_supervised(config: SupervisedConfig, options: RunOptions) -> None:
    processes = Processes(options.device)
    if not config.init:  # a mistyped setting should not wait for the parser
        policy_settings(config.policy or DEFAULT_POLICY, config.network)
    config = with_default_data(config)
    corpus, dev = load_datasets(config)
    inputs = {"dev data": dev.fingerprint}
    has_references = bool(corpus.reference_counts.any())
    if config.labels == "references" and not has_references:
        raise RlcError("the data has no references; name their field with --reference-field, or set labels=teacher")

    teacher = None
    if config.policy == TREE_ILP:
        notice("Labels: none; the tree ILP is fitted to the text alone")
    elif config.labels == "teacher" or not has_references:
        if config.teacher == TREE_ILP:
            teacher = new_policy(TREE_ILP, config.teacher_network, corpus)
        else:
            teacher = load_policy(config.teacher, processes.device, options.trust_code, config.teacher_network)
        inputs["teacher"] = teacher.fingerprint
        notice(f"Labels: from the teacher {config.teacher}")
    else:
        corpus = keep_only(corpus, corpus.deletion_counts > 0, "have no reference that is a deletion of their text")
        notice("Labels: the data's references")

    torch.manual_seed(config.seed)
    if config.init:
        named = starting_policy(config.init, config.policy, config.network, corpus, options.trust_code)
        inputs["starting policy"] = named.fingerprint
    else:
        named = new_policy(config.policy or DEFAULT_POLICY, config.network, corpus)
    config = with_training_defaults(config, named.policy)
    config = config.model_copy(update={"policy": named.name, "network": named.header()["network"]})
    task = Imitation(named, teacher.policy if teacher else None, dev, config)
    train(task, corpus, config, options, processes, inputs)
