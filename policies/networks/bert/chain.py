"""The chain policy that also reads a pretrained encoder."""

from collections.abc import Sequence
from typing import Any, ClassVar, Literal

from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from rl_compress.data.corpus import Corpus
from rl_compress.policies.networks.bert.tagger import BertPolicy, BertSettings
from rl_compress.policies.networks.chain import BiRnnChain, ChainSettings
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout


class BertChainSettings(ChainSettings, BertSettings):
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    encoder_layers: list[PositiveInt] = [2, 4]
    frozen_layers: NonNegativeInt | Literal["all"] = "all"
    feature_size: PositiveInt = 192  # what the encoder's states are reduced to


class BertChain(BiRnnChain, BertPolicy):
    """The encoder's states are added to the input of each recurrent layer."""

    Settings = BertChainSettings
    training_defaults: ClassVar[dict[str, dict[str, Any]]] = {
        "supervised": {"learning_rate": 2e-3, "weight_decay": 0.05},
    }

    def __init__(self, settings: BertChainSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.from_encoder = nn.Sequential(
            nn.LayerNorm(self.width),
            SentenceDropout(settings.dropout),
            nn.Linear(self.width, settings.feature_size),
            nn.GELU(),
        )
        self.to_layers = nn.ModuleList(nn.Linear(settings.feature_size, size) for size in self.input_sizes)

    @classmethod
    def collect_assets(cls, settings: Any, corpus: Corpus) -> dict[str, Any]:
        return BertPolicy.collect_assets(settings, corpus) | BiRnnChain.collect_assets(settings, corpus)

    @property
    def reads_parse(self) -> bool:
        return bool(self.settings.syntax_size or self.settings.tree_features or self.settings.head_states)

    def side_inputs(self, sentences: Sequence[Sentence], ratios: Tensor) -> list[Tensor]:
        features = self.from_encoder(self.word_features(sentences))
        return [layer(features) for layer in self.to_layers]
