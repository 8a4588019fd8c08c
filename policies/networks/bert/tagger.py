"""BERTUni: a Hugging Face encoder, and one dense layer on each word's first piece."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn

from rl_compress.data.corpus import Corpus
from rl_compress.data.padding import pad
from rl_compress.errors import RlcError
from rl_compress.lm.hub import from_pretrained
from rl_compress.models.files import MODEL_FILE, find_model
from rl_compress.policies.base import Policy, PolicySettings
from rl_compress.policies.networks.bert.feature_cache import FeatureCache
from rl_compress.policies.networks.bert.pieces import WordPieces
from rl_compress.text.sentence import Sentence
from rl_compress.training.weights import read_tensors

_LAYER_NUMBER = re.compile(r"\.(\d+)\.")
# These keys can make transformers fetch and run code, which a saved model must never do.
_CODE_KEYS = re.compile(r"^_|auto_map|implementation|quantization")


class BertSettings(PolicySettings):
    encoder: str = "google-bert/bert-base-uncased"  # a Hugging Face name or folder, or the run of another BERT tagger
    encoder_layers: list[PositiveInt] = []  # whose states are read, side by side; [] for the top one
    frozen_layers: NonNegativeInt | Literal["all"] = 0  # from the bottom; with `all`, features are cached on disk
    frozen_word_embeddings: bool = True
    window: PositiveInt = 512  # word pieces; less where the encoder's own limit is lower


class BertPolicy(Policy):
    """The encoder, which the taggers with and without history share."""

    cpu_batch = (512, 32)
    training_defaults: ClassVar[dict[str, dict[str, Any]]] = {
        "supervised": {"epochs": 3, "learning_rate": 5e-5, "warmup_share": 0.06},
        "reinforce": {"learning_rate": 1e-5},
    }

    def __init__(self, settings: BertSettings, assets: dict[str, Any]) -> None:
        from transformers import AutoConfig, AutoModel

        super().__init__(settings, assets)
        config = AutoConfig.for_model(
            **{key: value for key, value in assets["config"].items() if not _CODE_KEYS.search(key)}
        )
        if (top := max(settings.encoder_layers, default=config.num_hidden_layers)) > config.num_hidden_layers:
            raise RlcError(f"encoder_layers names layer {top}, but {settings.encoder} has {config.num_hidden_layers}")
        config.num_hidden_layers = top
        self.encoder = AutoModel.from_config(config, trust_remote_code=False).float()
        self.width = config.hidden_size * max(1, len(settings.encoder_layers))
        # RoBERTa spends two of its positions on padding.
        window = min(settings.window, getattr(config, "max_position_embeddings", settings.window + 2) - 2)
        self._pieces = WordPieces(assets["tokenizer"], assets["unknown"], window)
        self._cache: FeatureCache | None = None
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
        from transformers import AutoConfig, AutoTokenizer

        if _is_run(settings.encoder):
            assets = find_model(settings.encoder, "policy")[1]["assets"]
            if "tokenizer" not in assets:
                raise RlcError(f"{settings.encoder} is not a BERT tagger, so it has no encoder to reuse")
            return assets
        tokenizer = from_pretrained(AutoTokenizer, settings.encoder)
        config = from_pretrained(AutoConfig, settings.encoder).to_diff_dict()
        return {
            "config": config,
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "unknown": tokenizer.unk_token_id or 0,
        }

    def load_pretrained(self) -> None:
        from transformers import AutoModel

        if _is_run(self.settings.encoder):
            tensors = read_tensors(find_model(self.settings.encoder, "policy")[0])
            weights = {
                name.removeprefix("encoder."): value for name, value in tensors.items() if name.startswith("encoder.")
            }
        else:
            weights = from_pretrained(AutoModel, self.settings.encoder).state_dict()
        self.encoder.load_state_dict({name: weights[name] for name in self.encoder.state_dict()})

    def begin_training(self) -> None:
        if self.settings.frozen_layers == "all":
            settings = self.settings.window, self.settings.encoder_layers, self.assets["tokenizer"]
            self._cache = FeatureCache(self.encoder, repr(settings))

    @property
    def reads_parse(self) -> bool:
        return False

    def word_features(self, sentences: Sequence[Sentence]) -> Tensor:
        """[sentences, tokens, width]"""
        if self._cache is None:
            return self._encode_words(sentences)
        self.encoder.eval()
        return self._cache.features(sentences, self._encode_words).to(self.device)

    def _encode_words(self, sentences: Sequence[Sentence]) -> Tensor:
        windows = self._pieces.windows(sentences)
        attended = pad([[1] * len(window) for window in windows.pieces], self.device)
        pieces = torch.where(attended == 1, pad(windows.pieces, self.device), self.encoder.config.pad_token_id or 0)
        layers = self.settings.encoder_layers
        output = self.encoder(input_ids=pieces, attention_mask=attended, output_hidden_states=bool(layers))
        states = (
            torch.cat([output.hidden_states[layer] for layer in layers], -1) if layers else output.last_hidden_state
        )
        rows = pad(
            [[window * pieces.shape[1] + place for window, place in words] for words in windows.words], self.device
        )
        return states.flatten(0, 1)[rows]


def _is_run(encoder: str) -> bool:
    return (Path(encoder) / MODEL_FILE).exists() and not (Path(encoder) / "config.json").exists()


class BertTagger(BertPolicy):
    Settings = BertSettings

    def __init__(self, settings: BertSettings, assets: dict[str, Any]) -> None:
        super().__init__(settings, assets)
        self.output = nn.Linear(self.width, 1)

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        return self.output(self.word_features(sentences))[..., 0]
