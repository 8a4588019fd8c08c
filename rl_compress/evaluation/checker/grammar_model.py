"""A small classifier from features to the probability that a compression is grammatical."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from rl_compress.models.files import find_model
from rl_compress.training.weights import load_into, save_weights

_HIDDEN = 24


class Classifier(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(features))
        self.register_buffer("deviation", torch.ones(features))
        self.layers = nn.Sequential(nn.Linear(features, _HIDDEN), nn.Tanh(), nn.Linear(_HIDDEN, 1))

    def forward(self, features: Tensor) -> Tensor:  # [rows, features] to logits, [rows]
        return self.layers((features - self.mean) / self.deviation)[:, 0]

    @torch.no_grad()
    def probabilities(self, features: np.ndarray) -> np.ndarray:
        return self(torch.from_numpy(features)).sigmoid().numpy()

    def fit(self, features: np.ndarray, labels: np.ndarray) -> None:
        """By log loss, which is what makes the output a probability."""
        inputs, targets = torch.from_numpy(features), torch.from_numpy(labels).float()
        self.mean.copy_(inputs.mean(0))
        self.deviation.copy_(inputs.std(0).clamp(min=0.1))
        optimizer = torch.optim.Adam(self.parameters(), lr=0.02, weight_decay=2e-3)
        for _ in range(400):
            optimizer.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(self(inputs), targets).backward()
            optimizer.step()


class GrammarModel(nn.Module):
    """One classifier for deletions of a known source, and one for a sentence alone."""

    def __init__(self, own_features: int, source_features: int) -> None:
        super().__init__()
        self._sizes = own_features, source_features
        self.alone = Classifier(own_features)
        self.with_source = Classifier(own_features + source_features)

    @classmethod
    def load(cls, source: str | Path) -> "GrammarModel":
        path, header = find_model(source, "checker")
        model = cls(*header["features"])
        load_into(model, path)
        return model

    def save(self, path: Path) -> None:
        save_weights(path, self.state_dict(), {"role": "checker", "features": self._sizes})
