"""BERTUni: a Hugging Face encoder, and one dense layer on each word's first piece."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal

from pydantic import NonNegativeInt
from torch import Tensor, nn

from rl_compress.data.corpus import Corpus
from rl_compress.lm.word_encoder import EncoderSettings, WordEncoder, encoder_assets
from rl_compress.policies.base import Policy, PolicySettings
from rl_compress.text.sentence import Sentence

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class BertSettings(PolicySettings, EncoderSettings):
    frozen_layers: NonNegativeInt | Literal["all"] = 0  # from the bottom; with `all`, features are cached on disk
    frozen_word_embeddings: bool = True


class BertPolicy(Policy):
    """The encoder, which the taggers with and without history share."""

    cpu_batch = (512, 32)
    training_defaults: ClassVar[dict[str, dict[str, Any]]] = {
        "supervised": {"epochs": 3, "learning_rate": 5e-5, "warmup_share": 0.06},
        "reinforce": {"learning_rate": 1e-5},
    }

    def __init__(self, settings: BertSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.word_encoder = WordEncoder(settings, assets)
        self.encoder, self.width = self.word_encoder.network.train(), self.word_encoder.width
        for name, parameter in self.encoder.named_parameters():
            parameter.requires_grad_(not self._is_frozen(name))

    def _is_frozen(self, name: str) -> bool:
        frozen, layer = self.settings.frozen_layers, _LAYER_NUMBER.search(name)
        if frozen == "all" or name.startswith("pooler"):
            return True
        if layer:
            return int(layer[1]) < frozen
        return "embeddings" in name and (
            frozen > 0 or ("word_embeddings" in name and self.settings.frozen_word_embeddings)
        )

    @classmethod
    def collect_assets(cls, settings: BertSettings, corpus: Corpus) -> dict[str, Any]:
        return encoder_assets(settings.encoder)

    def load_pretrained(self) -> None:
        self.word_encoder.load_pretrained()

    def begin_training(self) -> None:
        if self.settings.frozen_layers == "all":
            self.word_encoder.cache_features()

    @property
    def reads_parse(self) -> bool:
        return False

    def word_features(self, sentences: Sequence[Sentence]) -> Tensor:
        """[sentences, tokens, width]"""
        return self.word_encoder(sentences, self.device)


class BertTagger(BertPolicy):
    Settings = BertSettings

    def __init__(self, settings: BertSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.output = nn.Linear(self.width, 1)

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        return self.graph({"encoder_states": self.word_features(sentences)})["logits"]

    def graph(self, inputs: Mapping[str, Tensor]) -> dict[str, Tensor]:
        return {"logits": self.output(inputs["encoder_states"])[..., 0]}
