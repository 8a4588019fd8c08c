"""A pretrained Hugging Face encoder, read word by word."""

import copy
import hashlib
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from pydantic import PositiveInt
from torch import Tensor

from rl_compress.data.padding import on_device
from rl_compress.errors import RlcError
from rl_compress.lm.deberta import skip_unused_distances
from rl_compress.lm.feature_cache import FeatureCache
from rl_compress.lm.hub import from_pretrained, load_tokenizer
from rl_compress.models.files import MODEL_FILE, find_model
from rl_compress.models.pieces import WordPieces
from rl_compress.text.sentence import Sentence
from rl_compress.training.config import Settings
from rl_compress.training.weights import read_tensors

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
# Those whose top layers can be left off, and whose lower ones frozen, one by one. The tests train each.
_FAMILIES = "bert camembert deberta deberta-v2 distilbert electra mpnet modernbert roberta xlm-roberta".split()
_PIECES_AT_ONCE = 16_384  # a long record has hundreds of windows
# These keys can make transformers fetch and run code, which a saved model must never do.
_CODE_KEYS = re.compile(r"^_|auto_map|implementation|quantization")


class EncoderSettings(Settings):
    encoder: str = "google-bert/bert-base-uncased"  # a Hugging Face name or folder, or the run of a BERT tagger
    encoder_layers: list[PositiveInt] = []  # whose states are read, side by side; [] for the top one
    window: PositiveInt = 512  # word pieces; less where the encoder's own limit is lower


def encoder_assets(name: str) -> dict[str, Any]:
    """All but the weights, as JSON values."""
    from transformers import AutoConfig

    if _is_run(name):
        assets = find_model(name, "policy")[1]["assets"]
        if "tokenizer" not in assets or "encoder_digest" in assets:
            raise RlcError(f"{name} is not a BERT tagger, so it has no encoder to reuse")
        return assets
    config = from_pretrained(AutoConfig, name)
    if config.model_type not in _FAMILIES:
        raise RlcError(f"{name} is a {config.model_type} model; an encoder must be one of {', '.join(_FAMILIES)}")
    tokenizer = load_tokenizer(name)
    return {
        "config": config.to_diff_dict(),
        "tokenizer": tokenizer.backend_tokenizer.to_str(),
        "unknown": tokenizer.unk_token_id or 0,
    }


def _is_run(name: str) -> bool:
    return (Path(name) / MODEL_FILE).exists() and not (Path(name) / "config.json").exists()


class WordEncoder:
    """Not a module itself. An owner that trains or stores the encoder makes `network` one of its parts."""

    def __init__(self, settings: EncoderSettings, assets: dict[str, Any]) -> None:
        from transformers import AutoConfig, AutoModel

        self._settings, self._assets = settings, assets
        config = AutoConfig.for_model(
            **{key: value for key, value in assets["config"].items() if not _CODE_KEYS.search(key)}
        )
        if (top := max(settings.encoder_layers, default=config.num_hidden_layers)) > config.num_hidden_layers:
            raise RlcError(f"encoder_layers names layer {top}, but {settings.encoder} has {config.num_hidden_layers}")
        config.num_hidden_layers = top
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:top]
        self.network = AutoModel.from_config(config, trust_remote_code=False).float().eval()
        skip_unused_distances(self.network)
        self.width = config.hidden_size * max(1, len(settings.encoder_layers))
        # RoBERTa spends two of its positions on padding.
        window = min(settings.window, getattr(config, "max_position_embeddings", settings.window + 2) - 2)
        self.piece_settings = {"tokenizer_json": assets["tokenizer"], "unknown": assets["unknown"], "window": window}
        self._pieces = WordPieces(**self.piece_settings)
        self._cache: FeatureCache | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> "WordEncoder":
        """A frozen encoder is shared. A trained one is copied, as one of its owner's parts."""
        twin = copy.copy(self)
        if "encoder_digest" not in self._assets:
            twin.network = copy.deepcopy(self.network, memo)
        return twin

    def load_pretrained(self) -> None:
        from transformers import AutoModel

        if _is_run(self._settings.encoder):
            tensors = read_tensors(find_model(self._settings.encoder, "policy")[0])
            weights = {name.removeprefix("encoder."): value for name, value in tensors.items()}
        else:
            weights = from_pretrained(AutoModel, self._settings.encoder).state_dict()
        self.network.load_state_dict({name: weights[name] for name in self.network.state_dict()})

    def fetch_frozen(self) -> None:
        """For an owner that does not store the encoder. Its assets record which weights it was trained with."""
        self.load_pretrained()
        self.network.requires_grad_(False)
        # Not of every tensor, as versions of transformers differ in how they name and order them.
        digest = hashlib.sha256(self.network.get_input_embeddings().weight[:1000].numpy().tobytes()).hexdigest()
        if self._assets.setdefault("encoder_digest", digest) != digest:
            raise RlcError(f"{self._settings.encoder} is no longer the encoder that this model was trained with")

    def cache_features(self) -> None:
        """From now on, keep each sentence's features on disk. Only for an encoder that is not being trained."""
        self._cache = FeatureCache(self.digest())

    def digest(self) -> str:
        """Of all that decides its states."""
        settings = self._settings.window, self._settings.encoder_layers, self._assets["tokenizer"]
        digest = hashlib.sha256(repr(settings).encode())
        for tensor in self.network.state_dict().values():
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()[:24]

    def __call__(self, sentences: Sequence[Sentence], device: torch.device) -> Tensor:
        """The states at each word's first piece: [sentences, tokens, width]."""
        if self.network.device != device:
            self.network.to(device)
        if self._cache is None:
            return self._encode(sentences)
        self.network.eval()
        return self._cache.features(sentences, self._encode).to(device)

    def _encode(self, sentences: Sequence[Sentence]) -> Tensor:
        inputs = self.piece_tensors(sentences)
        at_once = max(1, _PIECES_AT_ONCE // inputs["pieces"].shape[1])
        parts = map(self.piece_states, inputs["pieces"].split(at_once), inputs["attended"].split(at_once))
        return torch.cat(list(parts)).flatten(0, 1)[inputs["first_pieces"]]

    def word_states(self, inputs: Mapping[str, Tensor]) -> Tensor:
        """The same from `piece_tensors`, in one pass, which can be exported."""
        return self.piece_states(inputs["pieces"], inputs["attended"]).flatten(0, 1)[inputs["first_pieces"]]

    def piece_tensors(self, sentences: Sequence[Sentence]) -> dict[str, Tensor]:
        arrays = self._pieces.windows(sentences).arrays()
        return {name: on_device(array, self.network.device) for name, array in arrays.items()}

    def piece_states(self, pieces: Tensor, attended: Tensor) -> Tensor:
        """[windows, pieces, width]"""
        layers = self._settings.encoder_layers
        pieces = torch.where(attended == 1, pieces, self.network.config.pad_token_id or 0)
        output = self.network(input_ids=pieces, attention_mask=attended, output_hidden_states=bool(layers))
        return torch.cat([output.hidden_states[n] for n in layers], -1) if layers else output.last_hidden_state
