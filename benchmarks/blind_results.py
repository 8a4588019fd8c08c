"""The table behind a blind comparison: blind_results.py SENTENCES MARKS BASELINE

MARKS is a file of benchmarks/blind/, and SENTENCES the data that its line numbers refer to.
"""

import re
import sys
from pathlib import Path

import numpy as np
from masked_labels import read_rows, read_texts, unpack

from rl_compress.data.judgements import MARKS
from rl_compress.evaluation.tables import TextTable

WORD = re.compile(r"\w+(?:['’\-./]\w+)*")


def main(sentences, marks, baseline):
    by_system = {}
    for row in unpack(read_texts(sentences), read_rows(marks)):
        for system in row["systems"]:
            by_system.setdefault(system, []).append(row)
    accepted = {name: np.array([all(row[m] for m in MARKS) for row in rows], float) for name, rows in by_system.items()}
    table = []
    for name, rows in sorted(by_system.items()):
        ratio = np.mean([len(WORD.findall(row["compression"])) / len(WORD.findall(row["text"])) for row in rows])
        shares = [*(np.mean([row[mark] for row in rows]) for mark in MARKS), accepted[name].mean()]
        gains = 100 * (accepted[name] - accepted[baseline])
        interval = f"{gains.mean():+.1f} ± {1.96 * gains.std(ddof=1) / len(gains) ** 0.5:.1f}"
        table.append([name, f"{ratio:.3f}", *(f"{share:.1%}" for share in shares), interval])
    header = ["system", "words", *MARKS, "acceptable", f"against {baseline}"]
    print(TextTable(Path(marks).name, header, table).render("markdown"))


if __name__ == "__main__":
    main(*sys.argv[1:])
