"""The dependency tree + ILP compressor, after Filippova and Strube (2008). It needs no references.

It keeps the connected subtree, within a length limit, that maximises the sum over kept words of
sqrt(P(label | head tag)) * importance(word).
The integer program is solved exactly, by dynamic programming over the tree.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field, PositiveInt
from torch import Tensor

from rl_compress.data.corpus import Corpus
from rl_compress.data.numbering import word_key
from rl_compress.data.padding import pad
from rl_compress.decoding.guarded_tree import guarded, word_tree
from rl_compress.decoding.pruning import PruningTree, as_mask, best_subtrees
from rl_compress.english.rules.gather import Family, needs_of
from rl_compress.english.rules.leads import lead_words
from rl_compress.english.rules.needs import CALENDAR, is_set_off
from rl_compress.english.word_lists import word_lists
from rl_compress.policies.base import Policy, PolicySettings, certain_logits
from rl_compress.text.align import closing_stop
from rl_compress.text.sentence import NO_HEAD, Sentence
from rl_compress.text.tree import is_word

_ASIDES = frozenset({"appos", "npadvmod", "parataxis", "relcl"})
_DATES = CALENDAR.union(
    """january february march april may june july august september october november december week weekend month year
    morning afternoon evening night""".split()
)


class TreeIlpSettings(PolicySettings):
    ratio: float = Field(default=0.45, gt=0, le=1)  # the length limit is ratio * tokens, within the two bounds
    shortest: PositiveInt = 8
    longest: PositiveInt = 10
    position_decay: float = Field(default=0.9, gt=0, le=1)  # news puts what matters first
    aside_factor: float = Field(default=0.1, ge=0, le=1)  # for set-off and fronted phrases
    headline: bool = False  # also go without what a headline leaves out: dates, "officials said" and later sentences


class TreeIlp(Policy):
    Settings = TreeIlpSettings
    can_sample = False

    @classmethod
    def collect_assets(cls, settings: TreeIlpSettings, corpus: Corpus) -> dict[str, Any]:
        words: Counter[str] = Counter()
        heads: Counter[str] = Counter()
        arcs: Counter[str] = Counter()
        for example in corpus:
            sentence = example.sentence
            words.update(set(map(word_key, sentence.words)))
            for head, tag in enumerate(sentence.tags):
                heads[tag] += 1
                arcs.update({f"{tag} {sentence.deps[child]}" for child in sentence.children[head]})
        frequent = [
            (word, count) for word, count in words.most_common(settings.max_words) if count >= settings.min_count
        ]
        return {
            "information": {word: round(math.log((len(corpus) + 1) / count), 3) for word, count in frequent},
            "rarest": math.log(len(corpus) + 1),
            "arcs": {arc: round(count / heads[arc.partition(" ")[0]], 5) for arc, count in sorted(arcs.items())},
        }

    def forward(self, sentences: Sequence[Sentence], ratios: Tensor) -> Tensor:
        masks = [self._compress(sentence, ratio) for sentence, ratio in zip(sentences, ratios.tolist(), strict=True)]
        return certain_logits(pad(masks, ratios.device, bool))

    def _compress(self, record: Sentence, ratio: float) -> list[bool]:
        mask: list[bool] = []
        for tokens in record.tree_ranges():
            if mask and self.settings.headline:
                return mask + [False] * (len(record) - len(mask))
            sentence = record.part(tokens)
            tree, gains, limit = self.program(sentence, ratio)
            frontier = best_subtrees(tree, gains, [1] * len(sentence), pareto=True)
            fitting = [cost for cost in frontier if cost <= limit] or [min(frontier)]
            kept = as_mask(max(frontier[cost] for cost in fitting)[1], len(sentence))
            if (stop := closing_stop(sentence)) is not None:
                kept[stop] = True
            mask += kept
        return mask

    def program(self, sentence: Sentence, ratio: float = 0.0) -> tuple[PruningTree, list[float], int]:
        """The constraints, each word's gain, and the most words to keep."""
        lists, settings = word_lists(), self.settings
        needs = needs_of(sentence, lists, (Family.GRAMMAR, Family.WHOLES))
        leads, gains = lead_words(sentence, lists), self._gains(sentence)
        tree = guarded(word_tree(sentence, lists), sentence, needs, leads)
        for index in _not_in_a_headline(sentence, leads) if settings.headline else ():
            gains[index] = 0.0
        own_limit = min(max(settings.ratio * len(sentence), settings.shortest), settings.longest)
        limit = ratio * len(sentence) - 1 if ratio else own_limit
        return tree, gains, round(limit)

    def _gains(self, sentence: Sentence) -> list[float]:
        assets, settings = self.assets, self.settings
        gains, standing = [0.0] * len(sentence), [1.0] * len(sentence)
        for index in sentence.subtree(sentence.roots[0]):
            head, dep = sentence.heads[index], sentence.deps[index]
            attachment = 1.0
            if head != NO_HEAD:
                attachment = math.sqrt(assets["arcs"].get(f"{sentence.tags[head]} {dep}", 0.0))
                is_aside = dep in _ASIDES or (dep != "ccomp" and is_set_off(sentence, index))
                is_fronted = index < head and dep in ("prep", "advcl", "advmod")
                standing[index] = standing[head] * (settings.aside_factor if is_aside or is_fronted else 1)
            information = assets["information"].get(word_key(sentence.words[index]), assets["rarest"])
            importance = (1 + information) * standing[index] * settings.position_decay**index
            gains[index] = attachment * importance * is_word(sentence, index)
        return gains


def _not_in_a_headline(sentence: Sentence, leads: Sequence[int]) -> Iterator[int]:
    reported = {index for lead in leads if sentence.deps[lead] == "ccomp" for index in sentence.subtree(lead)}
    if reported:
        yield from set(range(len(sentence))) - reported
    for index, dep in enumerate(sentence.deps):
        if dep in ("pobj", "npadvmod") and sentence.words[index] in _DATES:
            yield from sentence.subtree(sentence.heads[index] if dep == "pobj" else index)
