"""How a model does on model-written sentences of 27 kinds that are easy to falsify: hard_kinds.py MODEL [CASES]

An output passes if, ignoring case, it holds all of `must_contain`, none of `must_not_contain`, and one of `then_kept`
whenever it holds `if_kept`.
"""

import statistics
import sys
from pathlib import Path

from masked_labels import read_rows

import rl_compress

CASES = list(read_rows(Path(__file__).parent.parent / "tests/hard-kinds.jsonl"))


def passes(case, output):
    def holds(phrase):
        return phrase.lower() in output.lower()

    if "if_kept" in case and holds(case["if_kept"]) and not any(map(holds, case["then_kept"])):
        return False
    return all(map(holds, case.get("must_contain", []))) and not any(map(holds, case.get("must_not_contain", [])))


def main(model, path=None):
    compressor, cases = rl_compress.load(model), list(read_rows(path)) if path else CASES
    results = [compressor.compress(case["text"], **case.get("options", {})) for case in cases]
    failed = [(case, result) for case, result in zip(cases, results, strict=True) if not passes(case, result.text)]
    for case, result in failed:
        print(f"{case['kind']}: {result.text}")
    ratio = statistics.fmean(result.ratio for result in results)
    print(f"{len(cases) - len(failed)} of {len(cases)} pass, at a mean ratio of {ratio:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
