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
from rl_compress.policies.distributions.chain import Places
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
        if isinstance(self._teacher, BiRnnChain):
            return Loss(self._divergences(self._teacher, sentences).sum(), sum(map(len, sentences)), {})
        if self._teacher:
            return super().forward(step)
        device = self.model.device
        draws = sentence_noise(len(sentences), 1, device)[:, 0].tolist()
        states, loss = self.model.states(sentences, torch.zeros(len(sentences), device=device)), []
        for style in self._styles:
            choices = [self._in_style(example, style).deletions for example in step.examples]
            if rows := [row for row, own in enumerate(choices) if own]:
                gold = pad([choices[row][int(draws[row] * len(choices[row]))].mask for row in rows], device, bool)
                chain = self.model.in_style(style).chain(states[rows], Places([sentences[row] for row in rows], device))
                loss.append(-chain.log_prob(gold[:, None]).sum())
        return Loss(torch.stack(loss).sum(), sum(map(len, sentences)), {})

    def _divergences(self, teacher: BiRnnChain, sentences: Sequence[Sentence]) -> Tensor:
        """KL from the teacher, summed over the styles: [sentences]."""
        free = torch.zeros(len(sentences), device=self.model.device)
        places, one_sample = Places(sentences, free.device), free[:, None]
        taught, own = teacher.eval().states(sentences, free), self.model.states(sentences, free)
        divergences = [
            teacher.in_style(style).chain(taught, places).kl(self.model.in_style(style).chain(own, places), one_sample)
            for style in teacher.settings.styles or [None]
        ]
        return torch.cat(divergences, 1).sum(1)

    def evaluate(self) -> tuple[float, Mapping[str, float | str]]:
        if isinstance(teacher := self._teacher, BiRnnChain):
            sentences = [each.sentence.part(tokens) for each in self._dev for tokens in each.sentence.tree_ranges()]
            divergences = map_by_length(
                lambda rows: self._divergences(teacher, [sentences[row] for row in rows]).tolist(),
                [len(sentence) for sentence in sentences],
            )
            return -fmean(divergences), self._by_style()[1] | {"eval/teacher_kl": fmean(divergences)}
        return super().evaluate() if self._teacher else self._by_style()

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
