"""Signs in a run's curves that RL is going wrong, each with its cause and a setting to try."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean, stdev

from rl_compress.policies.algorithms.collecting import ReinforceConfig

Curves = Sequence[Mapping[str, float]]  # as in metrics.jsonl

_RECENT = 3  # logged points
_ALMOST_ALL, _ALMOST_NONE = 0.97, 0.08
_NO_ENTROPY = 0.05  # nats for each sentence
_POINTS_TO_JUDGE_A_TREND = 9
# Held-out measures, each with its name, the reward term that would optimise it, and the fall that counts.
_WITNESSES = {"eval/intact": ("the share of intact trees", "structure", 0.15), "eval/f1": ("F1", "f1", 0.08)}
_LIKE_LENGTH = 0.1  # F1 also falls when the outputs merely get longer or shorter than the references


def warnings_in(curves: Curves, config: ReinforceConfig) -> dict[str, str]:
    """By kind."""
    return dict([*_collapse(curves, config), *_flat(curves, config), *_gamed(curves, config)])


def _points(curves: Curves, tag: str) -> list[float]:
    return [row[tag] for row in curves if tag in row]


def _collapse(curves: Curves, config: ReinforceConfig) -> Iterator[tuple[str, str]]:
    ratios, entropies = (_points(curves, tag)[-_RECENT:] for tag in ("rollout/ratio", "train/entropy"))
    if len(ratios) < _RECENT:
        return
    remedy = "raise weights.ratio" if "ratio" in config.term_names else "add +ratio to the reward"
    if min(ratios) > max(_ALMOST_ALL, config.target_ratio):
        yield "all", f"the policy has collapsed to keeping everything, as length costs too little; {remedy}"
    elif max(ratios) < min(_ALMOST_NONE, config.target_ratio / 2):
        yield "none", f"the policy has collapsed to keeping next to nothing, which the reward prefers; {remedy}"
    elif max(entropies) < _NO_ENTROPY:
        cause = "the policy has no entropy left, so a sentence's samples are all alike and teach it nothing"
        yield (
            "entropy",
            f"{cause}; try entropy_weight={max(0.05, 2 * config.entropy_weight):g} or a lower learning_rate",
        )


def _flat(curves: Curves, config: ReinforceConfig) -> Iterator[tuple[str, str]]:
    trained, held_out = _points(curves, "rollout/objective"), _points(curves, "eval/objective")
    if len(trained) < _POINTS_TO_JUDGE_A_TREND or len(held_out) < 2:
        return
    third = len(trained) // 3
    noise = stdev(trained[-third:]) / third**0.5
    if fmean(trained[-third:]) - trained[0] <= 2 * noise and max(held_out) - held_out[0] <= noise:
        kl = fmean(_points(curves, "train/kl")[-third:])
        cause = "the policy has barely moved" if kl < 0.05 else "the policy moves, but to nothing better"
        remedy = "a higher learning_rate or a lower kl_weight" if kl < 0.05 else "a lower learning_rate or more samples"
        yield "flat", f"the objective is flat: {cause} (KL {kl:.2g}); try {remedy}"


def _gamed(curves: Curves, config: ReinforceConfig) -> Iterator[tuple[str, str]]:
    *earlier, now = [row for row in curves if "eval/objective" in row]
    for tag, (name, term, least_fall) in _WITNESSES.items():
        worse = [row for row in earlier if tag in row and row["eval/objective"] < now["eval/objective"]]
        if tag == "eval/f1":
            worse = [row for row in worse if abs(row["eval/ratio"] - now["eval/ratio"]) < _LIKE_LENGTH]
        before = max(worse, key=lambda row: row[tag], default=None)
        if before and term not in config.term_names and before[tag] - now[tag] >= least_fall:
            fall = f"{name}, which is not in the reward, fell from {before[tag]:.2f} to {now[tag]:.2f}"
            remedy = "fluency=seams" if config.fluency == "mean" else f"+{term} in the reward"
            advice = f"try {remedy}, or kl_weight={max(0.1, 3 * config.kl_weight):g} from a trained start"
            yield (
                "gamed",
                f"the reward is being gamed: since step {before['step']:g} the objective rose, and {fall}; {advice}",
            )
