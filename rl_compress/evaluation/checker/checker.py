"""The scores that need no reference: those of `rlc score`, and of the same columns in every table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import torch

from rl_compress.console import notice
from rl_compress.data.batching import map_by_length
from rl_compress.data.padding import pad
from rl_compress.envs.meaning import Meaning
from rl_compress.evaluation.checker.errors import GRAMMAR_CLASSES, Analysis, Error
from rl_compress.evaluation.checker.features import own_parse_features, source_features
from rl_compress.evaluation.checker.grammar_model import GrammarModel
from rl_compress.evaluation.reparse import plain_text, with_stop
from rl_compress.lm.causal import CausalLm
from rl_compress.lm.evaluator import Evaluator
from rl_compress.lm.hub import ModelUnavailable
from rl_compress.lm.judge import Judge
from rl_compress.models.files import BUNDLED
from rl_compress.text.align import Aligned
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Mask, Sentence, Span
from rl_compress.training.device import CPU

# A rule's finding about grammar is reported only below this probability: above it, the parser is the likelier culprit.
REPORT_BELOW = 0.5
NO_JUDGE = "none"


@dataclass(frozen=True)
class Finding:
    kind: str
    detail: str
    span: Span  # in the compression
    source_span: Span | None


@dataclass(frozen=True)
class Judgement:
    slm: float
    grammar: float
    meaning: float
    is_deletion: bool
    intact: bool = False
    errors: list[Finding] = field(default_factory=list)
    fluency: float | None = None  # the second opinion's mean log-probability
    seams: float | None = None  # this and the next are for deletions only
    judge: float | None = None  # the chance of being acceptable


class Checker:
    def __init__(
        self,
        slm: str | Path = BUNDLED,
        second_opinion: str | None = None,
        device: torch.device = CPU,
        reward_model: str = NO_JUDGE,
    ) -> None:
        """`slm` gives R_SLM. The grammar model was fitted on the bundled evaluator, and always reads that one."""
        self.bundled = Evaluator.load(BUNDLED, device)
        self.evaluator = self.bundled if str(slm) == BUNDLED else Evaluator.load(slm, device)
        self.second_opinion = CausalLm(second_opinion, device) if second_opinion else None
        self.reward_model = _judge_if_at_hand(reward_model, device)
        self._grammar = GrammarModel.load(BUNDLED)
        self._meaning = Meaning(self.bundled.model.vocabulary)

    def judge(
        self, sources: Sequence[Sentence], outputs: Sequence[Aligned], parsed: Sequence[Sentence]
    ) -> list[Judgement]:
        """`parsed` is from `reparse`. An output that is not a deletion has its grammar judged as a sentence alone."""
        on_source = [
            Analysis(source, with_stop(source, output)) for source, output in zip(sources, outputs, strict=True)
        ]
        is_cut = [output.is_deletion and not all(output.mask) for output in outputs]
        analyses = [
            analysis if output.is_deletion else Analysis(fresh, [True] * len(fresh))
            for analysis, output, fresh in zip(on_source, outputs, parsed, strict=True)
        ]
        own = own_parse_features(self.bundled, parsed)
        grammar = self._grammar.alone.probabilities(own)
        if cut := np.flatnonzero(is_cut).tolist():
            source = source_features(self.bundled, [on_source[i] for i in cut], [parsed[i] for i in cut])
            grammar[cut] = self._grammar.with_source.probabilities(np.concatenate([own[cut], source], 1))
        learned = self._learned([each.sentence for each in analyses], [each.mask for each in analyses])
        fluency: Sequence[float | None] = [None] * len(outputs)
        if self.second_opinion:
            texts = [plain_text(source, output) for source, output in zip(sources, outputs, strict=True)]
            fluency = [max(value, -20.0) for value in self.second_opinion.mean_log_probs(texts)]

        judgements = []
        for index, output in enumerate(outputs):
            analysis, against_source = analyses[index], on_source[index]
            probability = float(grammar[index]) if analysis.kept else 0.0
            [(coverage, meaning)] = self._meaning.coverages_and_scores(against_source.sentence, [against_source.mask])
            errors = (
                [_finding(e, analysis, output) for e in analysis.grammar_errors()] if probability < REPORT_BELOW else []
            )
            errors += [
                _finding(error, against_source, output)
                for error in against_source.meaning_errors(coverage, probability >= REPORT_BELOW)
            ]
            intact = output.is_deletion and against_source.faults.intact
            slm, seams, acceptable = learned[index]
            judgement = Judgement(slm, probability, meaning, output.is_deletion, intact, errors, fluency[index])
            judgements.append(replace(judgement, seams=seams, judge=acceptable) if output.is_deletion else judgement)
        return judgements

    def _learned(self, sentences: Sequence[Sentence], masks: Sequence[Mask]) -> list[tuple[float, float, float | None]]:
        """R_SLM, seams and the judge's score."""

        def score(indices: list[int]) -> Iterable[tuple[float, float, float | None]]:
            batch, own = [sentences[index] for index in indices], [masks[index] for index in indices]
            fluency = self.evaluator.fluency(batch, pad(own, self.evaluator.device, bool)[:, None])
            return zip(
                fluency.words[:, 0].tolist(), fluency.seams[:, 0].tolist(), self._acceptable(batch, own), strict=True
            )

        return map_by_length(score, [len(sentence) for sentence in sentences])

    def _acceptable(self, sentences: Sequence[Sentence], masks: Sequence[Mask]) -> Sequence[float | None]:
        if not (judge := self.reward_model):
            return [None] * len(sentences)
        # It learned from outputs whose punctuation follows from their words.
        kept = pad(
            [Punctuator(s)(mask) for s, mask in zip(sentences, masks, strict=True)], judge.evaluator.device, bool
        )
        return (
            judge.acceptable(sentences, judge.evaluator.read(sentences, kept[:, None]))[:, 0] * kept.any(1)
        ).tolist()


def _judge_if_at_hand(run: str, device: torch.device) -> Judge | None:
    try:
        return None if run == NO_JUDGE else Judge.load(run, device)
    except ModelUnavailable as error:
        if run != BUNDLED:
            raise
        notice(f"Leaving out the score `judge`: {error}")
        return None


def _finding(error: Error, analysis: Analysis, output: Aligned) -> Finding:
    if not analysis.kept:
        return Finding(error.kind, error.detail, (0, 0), None)
    span = analysis.sentence.spans[error.token]
    if not output.is_deletion and error.kind in GRAMMAR_CLASSES:
        return Finding(error.kind, error.detail, span, None)
    # The kept words come in the same order in the output, however it is spaced.
    lowered, start, end = output.text.lower(), 0, 0
    for index in analysis.kept[: analysis.kept.index(error.token) + 1] if error.token in analysis.kept else ():
        token = analysis.sentence.tokens[index].lower()
        if (found := lowered.find(token, end)) >= 0:
            start, end = found, found + len(token)
    return Finding(error.kind, error.detail, (start, end), span)
