"""The numbers from which the grammar model judges a compression."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from rl_compress.data.batching import map_by_length
from rl_compress.data.padding import pad
from rl_compress.english.rules.catalogue import Rule
from rl_compress.evaluation.checker.errors import GRAMMAR_CLASSES, Analysis
from rl_compress.lm.evaluator import Evaluator
from rl_compress.text.sentence import NO_HEAD, Mask, Sentence
from rl_compress.text.tree import SUBJECTS, dependents, is_clause, is_verb

_RULE_GROUPS = (
    {Rule.SUBJECT},
    {Rule.OBJECT},
    {Rule.PREPOSITION_OBJECT},
    {Rule.PREDICATIVE},
    {Rule.AUXILIARY},
    {Rule.DETERMINER, Rule.POSSESSOR, Rule.POSSESSIVE_MARK, Rule.ARTICLE_FORM},
    {Rule.CLAUSE_MARKER, Rule.QUESTION_WORD},
    {Rule.CLAUSAL_COMPLEMENT},
    {Rule.CONJUNCTION, Rule.LIST, Rule.PAIRED_CONJUNCTION, Rule.SHARED_OBJECT},
    {Rule.VERB_COMPLEMENT, Rule.PARTICIPLE_COMPLEMENT, Rule.ADJECTIVE_COMPLEMENT, Rule.OF_PHRASE, Rule.PARTICLE},
)
_SURPRISE_FEATURES = 12


def surprise_features(evaluator: Evaluator, sentences: Sequence[Sentence], masks: Sequence[Mask]) -> np.ndarray:
    """[sentences, 12]: for words and for syntax, the mean log P, the two lowest, the first and the last two."""

    def summarise(indices: list[int]) -> list[list[float]]:
        kept = pad([masks[index] for index in indices], evaluator.device, bool)
        log_probs = evaluator.token_log_probs([sentences[index] for index in indices], kept)
        rows = []
        for words, syntax, length in zip(
            log_probs.words.tolist(), (log_probs.tags + log_probs.deps).tolist(), kept.sum(1).tolist(), strict=True
        ):
            row = []
            for values in (words[:length], syntax[:length]):
                twice = (values or [-10.0]) * 2  # so that a one-word output has two of everything
                row += [sum(twice) / len(twice), *sorted(values + twice[:2] * (length < 2))[:2], twice[0], *twice[-2:]]
            rows.append(row)
        return rows

    rows = map_by_length(summarise, [len(sentence) for sentence in sentences])
    return np.array(rows, dtype=np.float32).reshape(-1, _SURPRISE_FEATURES)


def own_parse_features(evaluator: Evaluator, parsed: Sequence[Sentence]) -> np.ndarray:
    """From the compression alone, parsed afresh."""
    rows = []
    for sentence in parsed:
        analysis = Analysis(sentence, [True] * len(sentence))
        kinds = {error.kind for error in analysis.grammar_errors()}
        verbs = [index for index in analysis.kept if is_verb(sentence, index)]
        rows.append(
            [
                np.log1p(len(sentence)),
                any(is_clause(sentence, root) for root in sentence.roots),
                any(is_verb(sentence, root) for root in sentence.roots),
                min(2, sentence.deps.count("dep")),
                min(2, sentence.deps.count("ccomp")),
                min(2, sum(dep == "prep" and not sentence.children[i] for i, dep in enumerate(sentence.deps))),
                any(
                    len(dependents(sentence, verb, SUBJECTS)) > 1 or len(dependents(sentence, verb, {"dobj"})) > 1
                    for verb in verbs
                ),
                bool(verbs) and verbs[-1] == analysis.kept[-1],
                *(kind in kinds for kind in GRAMMAR_CLASSES),
            ]
        )
    surprise = surprise_features(evaluator, parsed, [[True] * len(sentence) for sentence in parsed])
    return np.concatenate([np.array(rows, dtype=np.float32), surprise], 1)


def source_features(evaluator: Evaluator, analyses: Sequence[Analysis], parsed: Sequence[Sentence]) -> np.ndarray:
    """From what the deletions did to the source's tree. `parsed` holds the kept tokens, parsed afresh."""
    rows = []
    for analysis, fresh in zip(analyses, parsed, strict=True):
        sentence = analysis.sentence
        hard = Counter(need.rule for need in analysis.broken_grammar if not need.soft)
        kinds = {error.kind for error in analysis.grammar_errors()}
        rows.append(
            [
                *(min(2, sum(hard[rule] for rule in group)) for group in _RULE_GROUPS),
                any(need.soft for need in analysis.broken_grammar),
                min(2, len(analysis.broken_wholes)),
                min(3, analysis.faults.extra_tops),
                any(not is_verb(sentence, top) for top in analysis.faults.tops),
                any(sentence.deps[top] in SUBJECTS for top in analysis.faults.tops),
                any(is_clause(sentence, top) for top in analysis.faults.tops),
                *(kind in kinds for kind in GRAMMAR_CLASSES),
                *_parse_changes(analysis, fresh),
            ]
        )
    surprise = surprise_features(evaluator, [each.sentence for each in analyses], [each.mask for each in analyses])
    return np.concatenate([np.array(rows, dtype=np.float32), surprise], 1)


def _parse_changes(analysis: Analysis, fresh: Sentence) -> list[float]:
    """How many kept words now have another tag, label or head. In a sound deletion they keep their roles."""
    source = analysis.sentence
    place = {index: number for number, index in enumerate(i for i, keep in enumerate(analysis.mask) if keep)}
    words = [index for index in analysis.kept if place[index] < len(fresh)]
    tags = sum(source.tags[index][:2] != fresh.tags[place[index]][:2] for index in words)
    deps = sum(
        source.deps[index] != fresh.deps[place[index]] and fresh.heads[place[index]] != NO_HEAD for index in words
    )
    heads = sum(place.get(source.heads[index], NO_HEAD) != fresh.heads[place[index]] for index in words)
    return [min(3, tags), min(4, deps), min(4, heads), deps / max(1, len(words))]
