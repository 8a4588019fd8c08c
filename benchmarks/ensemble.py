"""F1 of the weighted mean of several policies' logits: ensemble.py DEV TEST RUN[:STYLE]...

The weights and the threshold are chosen on the first sentences of DEV. The masks for TEST go to runs/reference/.
"""

import itertools
import sys

import numpy as np
from reference_results import REFERENCE

from rl_compress.data.prepare import load_corpus
from rl_compress.evaluation.outputs import RESULT_SUFFIX, SystemOutputs, stored_result
from rl_compress.evaluation.report import json_text
from rl_compress.policies.predict import PolicyScorer
from rl_compress.policies.registry import load_policy
from rl_compress.text.align import Aligned
from rl_compress.text.punctuation import word_flags

DEV_SENTENCES = 2000
WEIGHTS, CUTOFFS = (0, 1, 2, 3), np.linspace(-1, 0.4, 15)
SUREST = 6.0  # no one member may outvote the rest


def logits_of(names, examples):
    """[members, tokens of all the sentences]. A chain has no view on punctuation, which is NaN."""
    sentences, rows = [example.sentence for example in examples], []
    is_word = np.concatenate(list(map(word_flags, sentences)))
    for run, _, style in (name.partition(":") for name in names):
        scorer = PolicyScorer(load_policy(run).policy)
        logits = np.concatenate(scorer.logits(sentences, [0.0] * len(sentences), style or None)).clip(-SUREST, SUREST)
        rows.append(np.where(is_word | (not scorer.is_chain), logits, np.nan))
    return np.array(rows)


def mixed(logits, weights):
    weights = np.array(weights)[:, None] * ~np.isnan(logits)
    return np.nansum(weights * logits, 0) / weights.sum(0).clip(min=1)


def main(dev, test, *names):
    examples = [example for example in itertools.islice(load_corpus([dev]), DEV_SENTENCES) if example.deletions]
    logits, gold = logits_of(names, examples), np.concatenate([example.deletions[0].mask for example in examples])
    starts = np.cumsum([0] + [len(example.sentence) for example in examples[:-1]])

    def f1(kept):
        return np.mean(2 * np.add.reduceat(kept & gold, starts, dtype=int) / np.add.reduceat(1 * kept + gold, starts))

    tried = {}
    for weights in filter(any, itertools.product(WEIGHTS, repeat=len(names))):
        mean = mixed(logits, weights)
        tried[weights] = max((f1(mean >= cutoff), cutoff) for cutoff in CUTOFFS)
    weights = max(tried, key=tried.get)
    for each in [*(each for each in tried if sum(each) == 1), weights]:
        print("weights {}: dev F1 {:.4f} from a logit of {:.1f}".format(each, *tried[each]))

    examples = list(load_corpus([test]))
    kept = mixed(logits_of(names, examples), weights) >= tried[weights][1]
    masks = np.split(kept, np.cumsum([len(example.sentence) for example in examples[:-1]]))
    result = stored_result(SystemOutputs([Aligned("", mask.tolist()) for mask in masks], "threshold"))
    facts = {"members": dict(zip(names, weights, strict=True)), "cutoff": round(tried[weights][1], 2)}
    (REFERENCE / f"ensemble-seed0{RESULT_SUFFIX}").write_text(json_text(facts | result), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
