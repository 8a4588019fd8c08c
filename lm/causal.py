"""Any Hugging Face causal language model as a judge of fluency."""

from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy

from rl_compress.data.batching import map_by_length
from rl_compress.data.padding import pad
from rl_compress.errors import RlcError
from rl_compress.lm.hub import from_pretrained, load_tokenizer
from rl_compress.training.device import CPU, mixed_precision

# The logits of a batch are [tokens, vocabulary], which is what fills memory.
_BATCH_TOKENS = 1024
_MAX_PIECES = 512


class CausalLm:
    def __init__(self, name: str, device: torch.device = CPU) -> None:
        from transformers import AutoModelForCausalLM

        self.name, self._device = name, device
        self._tokenizer = load_tokenizer(name)
        self._model = from_pretrained(AutoModelForCausalLM, name).to(device).eval()
        start = self._tokenizer.bos_token_id
        self._start = self._tokenizer.eos_token_id if start is None else start
        if self._start is None or self._looks_ahead():
            raise RlcError(
                f"{name} is not a causal language model, which reads from left to right; try distilbert/distilgpt2"
            )

    @torch.no_grad()
    def _looks_ahead(self) -> bool:
        """transformers also loads a masked model as a causal one, and it would see the word that it predicts."""
        pieces = torch.tensor([[self._start, 5, 6], [self._start, 5, 7]], device=self._device)
        first, second = self._model(input_ids=pieces, use_cache=False).logits[:, :2].float()
        return not torch.allclose(first, second, atol=1e-3 * float(first.std()))

    @torch.no_grad()
    def mean_log_probs(self, texts: Sequence[str]) -> list[float]:
        """For each word piece of each text; minus infinity for an empty text."""
        distinct = list(dict.fromkeys(texts))
        window = min(_MAX_PIECES, getattr(self._model.config, "max_position_embeddings", _MAX_PIECES))
        encoded = self._tokenizer(distinct, add_special_tokens=False)["input_ids"] if distinct else []
        rows = [[self._start, *pieces][:window] for pieces in encoded]

        def score(indices: list[int]) -> list[float]:
            pieces = pad([[*rows[index], 0] for index in indices], self._device)
            real = pad([[True] * (len(rows[index]) - 1) + [False] for index in indices], self._device, bool)
            with mixed_precision(self._device):  # padding comes last, where a causal model never looks
                logits = self._model(input_ids=pieces[:, :-1], use_cache=False).logits
            losses = cross_entropy(logits.flatten(0, 1).float(), pieces[:, 1:].flatten(), reduction="none")
            losses = losses.view_as(real)
            return torch.where(real.any(1), -(losses * real).sum(1) / real.sum(1), -torch.inf).tolist()

        scores = dict(zip(distinct, map_by_length(score, [len(row) for row in rows], _BATCH_TOKENS), strict=True))
        return [scores[text] for text in texts]
