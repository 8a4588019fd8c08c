"""Training a policy on references, or on a teacher's labels."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from statistics import fmean
from typing import Any, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat

from rl_compress.data.corpus import Corpus, Example
from rl_compress.data.padding import pad
from rl_compress.decoding.request import Request
from rl_compress.plugins import is_plugin
from rl_compress.policies.algorithms.monitoring import held_out_summary
from rl_compress.policies.base import Policy
from rl_compress.policies.predict import held_out_masks, policy_system
from rl_compress.policies.registry import TREE_ILP, NamedPolicy
from rl_compress.text.overlap import position_overlap
from rl_compress.text.sentence import Mask
from rl_compress.training.config import TrainingConfig
from rl_compress.training.randomness import sentence_noise
from rl_compress.training.task import Loss, Step, Task


class SupervisedConfig(TrainingConfig):
    section = "supervised"

    policy: str | None = None  # by default that of `init`, or birnn
    network: dict[str, Any] = {}  # the policy's own settings
    # auto: references if the data has any. mixed: references for the sentences that have one, else the teacher's.
    labels: Literal["auto", "references", "teacher", "mixed"] = "auto"
    teacher: str = TREE_ILP  # `ilp`, fitted to the data, or a run
    teacher_network: dict[str, Any] = {}
    teacher_decoder: Literal["threshold", "tree"] = "threshold"  # with `tree`, the labels obey the rules
    judgements: list[str] = []  # of outputs like this policy's; its confidence is calibrated on them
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
        if teacher:
            teacher.begin_training()  # so that a frozen encoder's features are cached

    @cached_property
    def _dev_labels(self) -> list[Mask] | None:
        return self._teacher_labels(self._dev) if self._teacher else None

    def _teacher_labels(self, examples: Sequence[Example]) -> list[Mask]:
        assert self._teacher
        teacher, sentences = self._teacher.eval(), [example.sentence for example in examples]
        if self._config.teacher_decoder == "tree":
            return policy_system(teacher, "tree")(sentences, Request())
        return policy_system(teacher, "threshold")(sentences, Request(split=False))

    def _is_taught(self, example: Example) -> bool:
        return self._teacher is not None and not (self._config.labels == "mixed" and example.deletions)

    def forward(self, step: Step) -> Loss:
        sentences, device = [example.sentence for example in step.examples], self.model.device
        draws = sentence_noise(len(sentences), 2, device)
        unlabelled = list(filter(self._is_taught, step.examples))
        taught = iter(self._teacher_labels(unlabelled) if unlabelled else ())
        labels = [
            next(taught) if self._is_taught(each) else each.deletions[int(draw * len(each.deletions))].mask
            for each, draw in zip(step.examples, draws[:, 0].tolist(), strict=True)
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
