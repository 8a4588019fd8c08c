"""A public cross-encoder that says how well a text answers a question."""

from collections.abc import Sequence

import numpy as np
import torch

from rl_compress.data.batching import map_by_length
from rl_compress.lm.hub import from_pretrained, load_tokenizer

RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
_MOST_PIECES, _CHARS_AT_ONCE = 320, 6000


class Reranker:
    def __init__(self) -> None:
        from transformers import AutoModelForSequenceClassification

        self._tokenizer = load_tokenizer(RERANKER)
        self._network = from_pretrained(AutoModelForSequenceClassification, RERANKER).eval()

    @torch.inference_mode()
    def __call__(self, question: str, texts: Sequence[str]) -> np.ndarray:
        """A logit for each text."""

        def logits(rows: list[int]) -> list[float]:
            pairs = [question] * len(rows), [texts[row] for row in rows]
            inputs = self._tokenizer(
                *pairs, padding=True, truncation=True, max_length=_MOST_PIECES, return_tensors="pt"
            )
            return self._network(**inputs).logits[:, 0].tolist()

        return np.array(map_by_length(logits, [len(question) + len(text) for text in texts], _CHARS_AT_ONCE))
