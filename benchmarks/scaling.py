"""Time and peak memory of whole commands, at two sizes of a file of distinct sentences.

python benchmarks/scaling.py SENTENCES.txt [SMALL LARGE]
"""

import itertools
import os
import sys
import tempfile
from pathlib import Path

from measure import measure

from rl_compress.data.lines import read_lines
from rl_compress.evaluation.tables import TextTable
from rl_compress.text.parser_install import find_parser


def main(source, sizes):
    rows = []
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            text, corpus = folder / "sentences.txt", folder / "corpus"
            text.write_text("".join(itertools.islice(read_lines(source), size)), encoding="utf-8")
            parser = ["--parser", find_parser()]
            # An epoch is a fixed number of like steps, so the trainers run 100 of them.
            training = ["--data", corpus, "--set", "max_steps=100"]
            for name, arguments in {
                "prepare": [text, "--out", corpus, *parser],
                "compress": ["--input", text, "--output", folder / "out.txt", *parser],
                "pretrain-slm": [*training, "--out", folder / "slm"],
                "train-policy": [*training, "--init", "bundled", "--slm", "bundled", "--out", folder / "policy"],
            }.items():
                done = measure(
                    ["-m", "rl_compress", name, *arguments], os.environ | {"RLC_CACHE": str(folder / "cache")}
                )
                rows.append([name, f"{size:,}", f"{done.seconds:.0f}", f"{done.peak_megabytes:,.0f}"])
                print(*rows[-1], file=sys.stderr, flush=True)
    print(
        TextTable("", ["command", "sentences", "seconds", "peak MB"], sorted(rows, key=lambda row: row[0])).render(
            "markdown"
        )
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [20_000, 200_000])
