"""How often the bundled policies falsify a hard sentence, at several lengths.

hard_sentences.tsv was written and labelled by a model, after the guards. An output is false if it matches a row's
`claim` and not its `qualifier`. With --show, every output is printed for reading.
"""

import csv
import re
import sys
from pathlib import Path

import rl_compress

LENGTHS = [{}, {"ratio": 0.3}, {"ratio": 0.6}, {"max_words": 6}, {"max_chars": 60}]
SYSTEMS = [
    ("bundled", "chain", LENGTHS),
    ("bundled-large", "chain", LENGTHS),
    ("bundled", "threshold", [{}]),
    ("bundled-student", "chain", LENGTHS),
]


def main():
    with Path(__file__).with_name("hard_sentences.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for model, decoder, lengths in SYSTEMS:
        compressor, false = rl_compress.load(model, decoder=decoder), 0
        for length in lengths:
            for row, result in zip(rows, compressor.compress([row["text"] for row in rows], **length), strict=True):
                states, qualifies = (
                    re.search(row[part], result.text, re.IGNORECASE) for part in ("claim", "qualifier")
                )
                is_false = bool(states and not qualifies)
                false += is_false
                if (is_false and decoder == "chain") or "--show" in sys.argv:
                    print("FALSE" if is_false else "     ", model, decoder, length, result.text)
        print(f"{model}, {decoder}: {false} of {len(rows) * len(lengths)} outputs are false")


if __name__ == "__main__":
    main()
