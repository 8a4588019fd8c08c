"""How much of a sentence's content a compression keeps, with no reference."""

import math
from collections.abc import Sequence
from itertools import compress

import torch
from torch import Tensor

from rl_compress.data.numbering import word_key
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.english.rules.gather import Family, needs_of
from rl_compress.english.rules.needs import Need, broken
from rl_compress.english.word_lists import word_lists
from rl_compress.envs.episodes import Episodes
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.text.tree import CORE_DEPS

# Each reversed, overstated or misattributed claim multiplies the score by this.
FAULT_FACTOR = 0.5
# A word counts for this much less with each optional phrase that it is nested in.
_NESTING_FACTOR = 0.6
_CONTENT_TAGS = ("NN", "VB", "JJ", "RB", "CD")


def truth_needs(sentence: Sentence) -> list[Need]:
    return [need for need in needs_of(sentence, word_lists(), (Family.MEANING, Family.CLAIMS)) if not need.soft]


class Meaning:
    """The kept share of the content words' salience, halved for each meaning rule that is broken.

    A word is salient if it is rare, by its rank in the evaluator's vocabulary, and near the main claim.
    """

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._rarity = {word: math.log(rank + 2) for rank, word in enumerate(vocabulary.words)}
        self._rarest = math.log(len(vocabulary.words) + 2)

    def salience(self, sentence: Sentence) -> list[float]:
        centrality, salience = [1.0] * len(sentence), [0.0] * len(sentence)
        for root in sentence.roots:
            for index in sentence.subtree(root):
                if index != root:
                    is_core = sentence.deps[index] in CORE_DEPS or sentence.deps[index] in ("ccomp", "xcomp")
                    centrality[index] = centrality[sentence.heads[index]] * (1 if is_core else _NESTING_FACTOR)
                if sentence.tags[index].startswith(_CONTENT_TAGS) and not sentence.deps[index].startswith("aux"):
                    rarity = self._rarity.get(word_key(sentence.words[index]), self._rarest)
                    salience[index] = centrality[index] * rarity
        return salience

    def coverages_and_scores(self, sentence: Sentence, masks: Sequence[Mask]) -> list[tuple[float, float]]:
        """For each mask: the kept share of salience, and that share after the penalties."""
        salience, needs = self.salience(sentence), truth_needs(sentence)
        if not any(salience):
            salience = [1.0] * len(sentence)
        coverages = [sum(compress(salience, mask)) / (sum(salience) or 1) for mask in masks]
        faults = [len({need.rule for need in broken(needs, mask)}) for mask in masks]
        return [(coverage, coverage * FAULT_FACTOR**count) for coverage, count in zip(coverages, faults, strict=True)]

    def __call__(self, episodes: Episodes) -> Tensor:
        rows = zip(episodes.sentences, episodes.masks.tolist(), strict=True)
        return torch.tensor([self.coverages_and_scores(*row) for row in rows], device=episodes.masks.device)[..., 1]
