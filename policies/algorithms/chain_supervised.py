"""Supervised training of a chain policy, in all of its styles at once."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import torch
from torch import Tensor

from rl_compress.data.batching import map_by_length
from rl_compress.data.corpus import Example
from rl_compress.data.padding import pad
from rl_compress.policies.algorithms.calibrating import calibrate_confidence, calibrate_lengths
from rl_compress.policies.algorithms.monitoring import held_out_summary
from rl_compress.policies.algorithms.supervised import Imitation
from rl_compress.policies.distributions.places import Places
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.predict import held_out_masks
from rl_compress.text.sentence import Sentence
from rl_compress.training.randomness import sentence_noise
from rl_compress.training.task import Loss, Step


class ChainImitation(Imitation):
    """From a chain teacher it learns the whole distribution, which says far more than one label does."""

    model: BiRnnChain

    @property
    def _styles(self) -> list[str | None]:
        return self.model.settings.styles or [None]

    def _in_style(self, example: Example, style: str | None) -> Example:
        """A reference from a field that is not one of the styles counts for the first."""
        styles = self._styles
        own = [each for each in example.references if (each.field if each.field in styles else styles[0]) == style]
        return replace(example, references=own)

    def forward(self, step: Step) -> Loss:
        sentences = [example.sentence for example in step.examples]
        inputs = self.model.inputs(sentences)
        if self._teacher and not isinstance(self._teacher, BiRnnChain):
            loss = super().forward(step)
            syntax = self._syntax_loss(self.model.states(inputs), inputs) if self.model.syntax else 0
            return replace(loss, total=loss.total + syntax)
        draws = sentence_noise(len(sentences), 1, self.model.device)[:, 0].tolist()
        states, losses = self.model.states(inputs), []
        taught = [row for row, example in enumerate(step.examples) if self._is_taught(example)]
        if taught:
            losses.append(self._divergences([sentences[row] for row in taught], states[taught]).sum())
        for style in self._styles:
            choices = [self._in_style(example, style).deletions for example in step.examples]
            if rows := [row for row, own in enumerate(choices) if own and row not in taught]:
                masks = [choices[row][int(draws[row] * len(choices[row]))].mask for row in rows]
                places = Places([sentences[row] for row in rows], states.device)
                chain = self.model.in_style(style).chain(states[rows], places)
                losses.append(-chain.log_prob(pad(masks, states.device, bool)[:, None]).sum())
        if self.model.syntax:
            losses.append(self._syntax_loss(states, inputs))
        return Loss(torch.stack(losses).sum(), sum(map(len, sentences)), {})

    def _syntax_loss(self, states: Tensor, inputs: Mapping[str, Tensor]) -> Tensor:
        assert self.model.syntax
        return self.model.settings.syntax_weight * self.model.syntax.loss(states, inputs)

    def _divergences(self, sentences: Sequence[Sentence], states: Tensor) -> Tensor:
        """KL from the teacher, summed over the styles: [sentences]."""
        teacher, places = self._teacher, Places(sentences, states.device)
        assert isinstance(teacher, BiRnnChain)
        taught, one_sample = teacher.eval().encode(sentences), states[:, :1, 0]
        divergences = [
            teacher.in_style(name).chain(taught, places).kl(self.model.in_style(name).chain(states, places), one_sample)
            for name in teacher.settings.styles or [None]
        ]
        return torch.cat(divergences, 1).sum(1)

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        if not isinstance(self._teacher, BiRnnChain):
            return super().evaluate() if self._teacher else self._by_style()
        sentences = [part for example in self._dev for part in example.sentence.parts()]

        def divergences(rows: list[int]) -> list[float]:
            batch = [sentences[row] for row in rows]
            return self._divergences(batch, self.model.encode(batch)).tolist()

        mean = fmean(map_by_length(divergences, [len(sentence) for sentence in sentences]))
        f1, summary = self._by_style()  # references lead away from the teacher, so its KL cannot judge a mixture
        return f1 if self._config.labels == "mixed" else -mean, summary | {"eval/teacher_kl": mean}

    def _by_style(self) -> tuple[float, dict[str, float | str]]:
        """The mean F1 over the styles, and the first style's summary with the others' F1."""
        summary: dict[str, float | str] = {}
        scores = []
        for style in self._styles:
            examples = [self._in_style(example, style) for example in self._dev]
            examples = [each for each in examples if each.references] or examples * (style == self._styles[0])
            if examples:
                own = held_out_summary(examples, held_out_masks(self.model.in_style(style), examples))
                scores.append(float(own.get("eval/f1", 0.0)))
                summary |= {f"eval/{style}/{name}": own[f"eval/{name}"] for name in ("f1", "ratio")} if summary else own
        return fmean(scores), summary

    def finish(self) -> None:
        calibrate_lengths(self.model, self._dev)
        if self._config.judgements:
            calibrate_confidence(self.model, self._config.judgements, self._config.parser)
