"""What every policy is: a network that gives each token a logit for being kept."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from rl_compress.data.corpus import Corpus
from rl_compress.data.padding import token_mask
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.policies.distributions.base import MaskDistribution
from rl_compress.policies.distributions.independent import Independent
from rl_compress.text.sentence import Sentence
from rl_compress.training.config import Settings
from rl_compress.training.device import device_of


class PolicySettings(Settings):
    """The `network` part of a config. A policy with more settings extends this class."""

    threshold: float = Field(default=0.5, gt=0, lt=1)  # keep a word from this probability
    max_words: PositiveInt = 25_000
    min_count: PositiveInt = 3


def certain_logits(masks: Tensor) -> Tensor:
    """For a system that gives decisions and no probabilities."""
    return torch.where(masks, 8.0, -8.0)


class Policy(nn.Module):
    """A tagger whose decisions are independent need only define `forward`.

    Throughout, `ratios` is [sentences]: the share of tokens asked for, or 0 where the policy is to choose. A policy
    may ignore it.
    """

    Settings: ClassVar[type[PolicySettings]] = PolicySettings
    can_sample: ClassVar[bool] = True  # whether REINFORCE can train it
    # The most tokens and sentences in a batch for inference on a CPU. A small batch stays in the cache, and one of a
    # steady size reuses the kernels that oneDNN builds for each shape.
    cpu_batch: ClassVar[tuple[int, int]] = (1536, 32)
    # By config section: values that suit this network, for the settings that a config leaves out.
    training_defaults: ClassVar[dict[str, dict[str, Any]]] = {}

    def __init__(self, settings: Any, assets: dict[str, Any]) -> None:
        super().__init__()
        self.settings = settings
        self.assets = assets
        if "vocabulary" in assets:
            self.vocabulary = Vocabulary(**assets["vocabulary"])

    @classmethod
    def collect_assets(cls, settings: Any, corpus: Corpus) -> dict[str, Any]:
        """What the constructor needs besides settings, as JSON values. It is saved with the weights."""
        sentences = (example.sentence for example in corpus)
        return {"vocabulary": Vocabulary.build(sentences, settings.max_words, settings.min_count).as_dict()}

    def load_pretrained(self) -> None:
        """Called once on a new policy, and never on a saved one."""

    def begin_training(self) -> None:
        """Called before a run's first step."""

    @property
    def device(self) -> torch.device:
        return device_of(self)

    @property
    def reads_parse(self) -> bool:
        """If not, threshold decoding skips the parser."""
        return True

    @property
    def reads_ratio(self) -> bool:
        """Whether `ratios` make a difference to it. A user's own policy is taken at its word."""
        return getattr(self.settings, "reads_ratio", not type(self).__module__.startswith("rl_compress.policies."))

    @property
    def is_oracle(self) -> bool:
        """Whether it reads the reference when it predicts."""
        return False

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        """Logits, [sentences, tokens]. Values at padding are ignored."""
        raise NotImplementedError

    def graph(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        """The network from tensors to tensors, for `rlc export`. `models/exported.py` describes the outputs."""
        raise NotImplementedError

    def logits_along(self, sentences: Sequence[Sentence], ratios: Tensor, masks: Tensor) -> Tensor:
        """The logits met while making the given decisions. Both are [sentences, samples, tokens]."""
        return self(sentences, ratios).float()[:, None].expand_as(masks)

    def distribution(self, sentences: Sequence[Sentence], ratios: Tensor) -> MaskDistribution:
        return Independent(self(sentences, ratios), token_mask(sentences, self.device), self.cutoff)

    def decide(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        """The system's own decoding, which is `--decoder threshold`: masks, [sentences, tokens]."""
        return self.distribution(sentences, ratios).mode()[:, 0]

    @property
    def cutoff(self) -> float:
        """The threshold as a logit."""
        return math.log(self.settings.threshold / (1 - self.settings.threshold))

    def supervised_loss(self, sentences: Sequence[Sentence], ratios: Tensor, gold: Tensor, progress: float) -> Tensor:
        """Summed over tokens. `gold` is [sentences, tokens], and `progress` the share of training that is done."""
        return self.tagging_loss(sentences, self.logits_along(sentences, ratios, gold[:, None])[:, 0], gold)

    def tagging_loss(self, sentences: Sequence[Sentence], logits: Tensor, gold: Tensor) -> Tensor:
        losses = binary_cross_entropy_with_logits(logits.float(), gold.float(), reduction="none")
        return (losses * token_mask(sentences, self.device)).sum()
