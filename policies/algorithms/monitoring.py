"""What both policy trainers log about held-out compressions."""

from collections.abc import Sequence
from statistics import fmean

from rl_compress.data.corpus import Example
from rl_compress.text.overlap import position_overlap
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask
from rl_compress.text.tree import tree_faults

SAMPLES_SHOWN = 8


def held_out_summary(examples: Sequence[Example], masks: Sequence[Mask]) -> dict[str, float | str]:
    pairs = list(zip(examples, masks, strict=True))
    summary: dict[str, float | str] = {}
    scores = [
        fmean(position_overlap(mask, reference.mask).f1 for reference in example.references)
        for example, mask in pairs
        if example.references
    ]
    if scores:
        summary["eval/f1"] = fmean(scores)
    summary["eval/ratio"] = fmean(sum(mask) / len(mask) for mask in masks)
    summary["eval/intact"] = fmean(tree_faults(example.sentence, mask).intact for example, mask in pairs)
    shown = [f"{e.sentence.text}\n-> {rebuild(e.sentence, mask).text}" for e, mask in pairs[:SAMPLES_SHOWN]]
    return summary | {"eval/samples": "\n\n".join(shown)}
