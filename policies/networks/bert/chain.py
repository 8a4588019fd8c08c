"""The chain policy that also reads a pretrained encoder."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import PositiveInt
from torch import Tensor, nn

from rl_compress.data.corpus import Corpus
from rl_compress.lm.word_encoder import SMALL_ENCODER, EncoderSettings, WordEncoder, encoder_assets
from rl_compress.policies.inputs import Inputs
from rl_compress.policies.networks.chain import BiRnnChain, ChainSettings
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import SentenceDropout


class BertChainSettings(ChainSettings, EncoderSettings):
    encoder: str = SMALL_ENCODER
    encoder_layers: list[PositiveInt] = [2, 4]
    feature_size: PositiveInt = 192  # what the encoder's states are reduced to


class BertChain(BiRnnChain):
    """The encoder's states are added to each recurrent layer's input. It is frozen, and is fetched and not stored."""

    Settings = BertChainSettings
    cpu_batch = (768, 32)

    def __init__(self, settings: BertChainSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.word_encoder = WordEncoder(settings, assets)
        self.word_encoder.fetch_frozen()
        self.from_encoder = nn.Sequential(
            nn.LayerNorm(self.word_encoder.width),
            SentenceDropout(settings.dropout),
            nn.Linear(self.word_encoder.width, settings.feature_size),
            nn.GELU(),
        )
        self.to_layers = nn.ModuleList(nn.Linear(settings.feature_size, size) for size in self.input_sizes)

    @classmethod
    def collect_assets(cls, settings: Any, corpus: Corpus) -> dict[str, Any]:
        return encoder_assets(settings.encoder) | super().collect_assets(settings, corpus)

    def begin_training(self) -> None:
        self.word_encoder.cache_features()

    def inputs(self, sentences: Sequence[Sentence]) -> Inputs:
        inputs = super().inputs(sentences)
        inputs["encoder_states"] = self.word_encoder(sentences, self.device)
        return inputs

    def side_inputs(self, inputs: Mapping[str, Tensor]) -> list[Tensor]:
        features = self.from_encoder(inputs["encoder_states"])
        return [layer(features) for layer in self.to_layers]
