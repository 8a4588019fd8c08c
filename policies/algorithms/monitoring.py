"""What both policy trainers say about held-out compressions."""

from collections.abc import Mapping, Sequence
from itertools import islice
from statistics import fmean

from rl_compress.data.corpus import Example
from rl_compress.text.overlap import position_overlap
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask
from rl_compress.text.tree import tree_faults

SAMPLES_SHOWN, CHANGES_SHOWN = 8, 3
_COMPARED = {
    "eval/objective": "objective",
    "eval/rewards/seams/mean": "seams (nats; fewer is better)",
    "eval/rewards/judge/mean": "judge",
    "eval/rewards/slm/mean": "R_SLM",
    "eval/ratio": "ratio",
    "eval/intact": "intact trees",
    "eval/f1": "F1",
}

HeldOut = tuple[Sequence[Mask], Mapping[str, float | str]]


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


def before_and_after(examples: Sequence[Example], before: HeldOut, after: HeldOut) -> str:
    (old_masks, old), (new_masks, new) = before, after
    changed = [row for row in zip(examples, old_masks, new_masks, strict=True) if row[1] != row[2]]
    lines = [f"{f'On {len(examples):,} held-out sentences':32}{'before':>9}{'after':>9}"]
    lines += [f"{label:32}{old[tag]:9.3f}{new[tag]:9.3f}" for tag, label in _COMPARED.items() if tag in old]
    lines.append(f"{len(changed):,} outputs changed" + (". The first:" if changed else "."))
    for example, *masks in islice(changed, CHANGES_SHOWN):
        first, second = (rebuild(example.sentence, mask).text for mask in masks)
        lines += [f"  source  {example.sentence.text}", f"  before  {first}", f"  after   {second}"]
    return "\n".join(lines)
