"""Fitting the grammar model with no human judgement: on sound compressions, and on corruptions of them.

python -m rl_compress.evaluation.checker.synthetic TRAINING_PAIRS OUTPUT
"""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch

from rl_compress.data.corpus import Example
from rl_compress.data.prepare import load_corpus
from rl_compress.decoding.request import Request
from rl_compress.decoding.tree_decoder import decode_tree, tree_record
from rl_compress.english.word_lists import word_lists
from rl_compress.evaluation.checker.errors import HEADLINE_RULES, Analysis
from rl_compress.evaluation.checker.features import own_parse_features, source_features
from rl_compress.evaluation.checker.grammar_model import GrammarModel
from rl_compress.evaluation.reparse import reparse, with_stop
from rl_compress.lm.evaluator import Evaluator
from rl_compress.models.files import BUNDLED
from rl_compress.text.align import Aligned
from rl_compress.text.parser import Parser
from rl_compress.text.parser_install import find_parser
from rl_compress.text.sentence import Mask, Sentence
from rl_compress.text.tree import is_verb, is_word

SENTENCES = 8000
_ATTEMPTS = 10
_EDIT_WEIGHTS = {"end early": 30, "gap": 25, "splice": 20, "stray": 10, "no verb": 7, "start late": 8}


def sound_mask(example: Example, rng: random.Random) -> Mask:
    """Mostly the reference; else the whole sentence, or a pruning by the tree decoder with random preferences."""
    sentence, draw = example.sentence, rng.random()
    if draw < 0.6:
        mask = list(example.deletions[0].mask)
    elif draw < 0.68:
        return [True] * len(sentence)
    else:
        eagerness = rng.choice([-0.3, -3, -3])  # short ones too, or shortness would pass for brokenness
        gains = [rng.gauss(eagerness, 1) for _ in sentence.spans]
        mask = list(decode_tree(tree_record(sentence, gains, (), word_lists()), Request()))
    drops_commas = rng.random() < 0.5  # as most published systems do
    return [keep and not (drops_commas and word == ",") for keep, word in zip(mask, sentence.words, strict=True)]


def corrupted(sentence: Sentence, mask: Mask, rng: random.Random) -> Mask | None:
    """A mask that breaks the tree in more places than `mask` does. Most random edits leave a sentence sound."""

    def damage(candidate: Mask) -> int:
        analysis = Analysis(sentence, candidate)
        needs = [need for need in analysis.broken_grammar if not need.soft and need.rule not in HEADLINE_RULES]
        return len(needs) + analysis.faults.extra_tops + len(list(analysis.grammar_errors()))

    kept = [index for index in range(len(mask)) if mask[index] and is_word(sentence, index)]
    before = damage(mask)
    for _ in range(_ATTEMPTS if len(kept) > 2 else 0):
        chosen = _edit(sentence, kept, rng)
        candidate = [
            index in chosen
            or (
                mask[index] and not is_word(sentence, index) and min(chosen, default=0) < index < max(chosen, default=0)
            )
            for index in range(len(mask))
        ]
        if len(chosen) > 1 and damage(candidate) > before:
            return candidate
    return None


def _edit(sentence: Sentence, kept: list[int], rng: random.Random) -> set[int]:
    words = [index for index in range(len(sentence)) if is_word(sentence, index)]
    cut, start = rng.randrange(1, len(kept)), rng.randrange(len(words))
    relatives = [index for index in words[1:] if sentence.tags[index] in ("WDT", "WP")]
    if relatives and rng.random() < 0.2:
        first = rng.choice(relatives)
        return {index for index in sentence.subtree(sentence.heads[first]) if index >= first and index in words}
    kind = rng.choices(list(_EDIT_WEIGHTS), list(_EDIT_WEIGHTS.values()))[0]
    if kind == "end early":
        return set(kept[:cut])
    if kind == "gap":
        return {*kept[: cut - 1], *kept[cut + rng.randrange(3) :]}
    if kind == "splice":
        return {*kept[:cut], *words[start : start + rng.randint(2, 7)]}
    if kind == "stray":
        return {*kept, *words[start : start + rng.randint(1, 2)]}
    if kind == "no verb":
        verbs = [index for index in kept if is_verb(sentence, index)] or kept
        return set(kept) - {rng.choice(verbs)}
    return set(words[start : start + rng.randint(4, 14)])


def labelled_masks(examples: Sequence[Example], rng: random.Random) -> Iterator[tuple[Sentence, Mask, bool]]:
    for example in examples:
        sound = sound_mask(example, rng)
        if broken := corrupted(example.sentence, sound, rng):
            yield example.sentence, sound, True
            yield example.sentence, broken, False


def fit_grammar_model(examples: Sequence[Example], evaluator: Evaluator, parser: Parser) -> GrammarModel:
    sentences, masks, labels = zip(*labelled_masks(examples, random.Random(0)), strict=True)
    outputs = [Aligned("", mask) for mask in masks]
    parsed = reparse(parser, sentences, outputs)
    analyses = [Analysis(s, with_stop(s, output)) for s, output in zip(sentences, outputs, strict=True)]
    own, source = own_parse_features(evaluator, parsed), source_features(evaluator, analyses, parsed)
    torch.manual_seed(0)
    model = GrammarModel(own.shape[1], source.shape[1])
    model.alone.fit(own, np.array(labels))
    model.with_source.fit(np.concatenate([own, source], 1), np.array(labels))
    return model


if __name__ == "__main__":
    corpus = load_corpus(sys.argv[1:2])
    usable = corpus.select(np.flatnonzero(corpus.deletion_counts > 0)[:SENTENCES])
    fit_grammar_model(list(usable), Evaluator.load(BUNDLED), Parser(find_parser())).save(Path(sys.argv[2]))
