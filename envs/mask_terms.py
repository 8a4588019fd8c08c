"""Reward terms computed from the masks and the source parse alone."""

import torch
from torch import Tensor

from rl_compress.data.padding import pad
from rl_compress.envs.episodes import Episodes
from rl_compress.text.sentence import NO_HEAD
from rl_compress.text.tree import CORE_DEPS, is_word

# Each fault multiplies the structure reward by this.
FAULT_FACTOR = 0.5


def structure(episodes: Episodes) -> Tensor:
    """1 for an intact tree, halved for each of `tree_faults`. This is that function on tensors."""
    sentences, kept, device = episodes.sentences, episodes.masks, episodes.masks.device
    heads = pad([s.heads for s in sentences], device)[:, None].expand_as(kept)
    words = pad([[is_word(s, index) for index in range(len(s))] for s in sentences], device, bool)[:, None]
    is_core = pad([[dep in CORE_DEPS for dep in s.deps] for s in sentences], device, bool)[:, None]
    trees = pad([[number for number, part in enumerate(s.tree_ranges()) for _ in part] for s in sentences], device)

    head_kept = kept.gather(-1, heads.clamp(min=0)) & (heads != NO_HEAD)
    is_top = (kept & ~head_kept & words).long()
    tops_per_tree = torch.zeros_like(is_top).scatter_add(-1, trees[:, None].expand_as(kept), is_top)
    faults = (tops_per_tree - 1).clamp(min=0).sum(-1) + (~kept & head_kept & is_core & words).sum(-1)
    return FAULT_FACTOR**faults * is_top.any(-1)


def reference_f1(episodes: Episodes) -> Tensor:
    """F1 by position, as the mean over a sentence's references; 0 for a sentence with none."""
    kept, device = episodes.masks, episodes.masks.device
    references = [example.deletions for example in episodes.examples]
    counts = torch.tensor([len(each) for each in references], device=device)
    total = torch.zeros(kept.shape[:2], device=device)
    for number in range(max(map(len, references))):
        rows = [
            each[number].mask if number < len(each) else [False] * len(sentence)
            for each, sentence in zip(references, episodes.sentences, strict=True)
        ]
        gold = pad(rows, device, bool)[:, None]
        total += 2 * (kept & gold).sum(-1) / (kept.sum(-1) + gold.sum(-1)).clamp(min=1)
    return total / counts.clamp(min=1)[:, None]
