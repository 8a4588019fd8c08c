"""The BiLSTM with syntactic features of Wang et al. (2017), and its ILP decoding."""

from collections.abc import Sequence

from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from rl_compress.data.padding import pad
from rl_compress.decoding.pruning import PruningTree, as_mask, best_subtrees
from rl_compress.policies.networks.birnn import BiRnn, BiRnnSettings
from rl_compress.text.sentence import Sentence
from rl_compress.text.tree import CORE_DEPS


class WangSettings(BiRnnSettings):
    shapes: bool = False
    tree_features: bool = False
    head_states: bool = False
    layers: PositiveInt = 3
    hidden_size: PositiveInt = 64
    ilp: bool = False
    depth_penalty: NonNegativeFloat = 0.1  # for the deepest word
    min_ratio: float = Field(default=0.2, ge=0, le=1)
    max_ratio: float = Field(default=0.7, ge=0, le=1)


class WangBiLstm(BiRnn):
    Settings = WangSettings

    def decide(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        if not self.settings.ilp:
            return super().decide(sentences, ratios)
        rows = self(sentences, ratios).sigmoid().tolist()
        masks = [
            [
                keep
                for tokens in record.tree_ranges()
                for keep in self._solve(record.part(tokens), row[tokens.start : tokens.stop])
            ]
            for record, row in zip(sentences, rows, strict=True)
        ]
        return pad(masks, self.device, bool)

    def _solve(self, sentence: Sentence, probabilities: Sequence[float]) -> list[bool]:
        """A kept word keeps its head, a kept head its core dependents, and the length is within bounds."""
        settings, size = self.settings, len(sentence)
        required = {index for index, dep in enumerate(sentence.deps) if dep in CORE_DEPS}
        tree = PruningTree(dict(enumerate(sentence.heads)), required, leads={sentence.roots[0]})
        deepest = max(1, *sentence.depths)
        pairs = zip(probabilities, sentence.depths, strict=True)
        gains = [keep - settings.threshold - settings.depth_penalty * depth / deepest for keep, depth in pairs]
        frontier = best_subtrees(tree, gains, [1] * size)
        allowed = [cost for cost in frontier if settings.min_ratio * size <= cost <= settings.max_ratio * size]
        return as_mask(max(frontier[cost] for cost in allowed or [min(frontier)])[1], size)
