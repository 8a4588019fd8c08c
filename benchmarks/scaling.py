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
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.text.parser_install import find_parser


def commands(text, size, folder):
    corpus, parser = folder / "corpus", ["--parser", find_parser()]
    # A whole epoch of REINFORCE would take a quarter of an hour, and is only more steps of the same kind.
    tenth_of_an_epoch = [
        "--set",
        f"max_steps={size // ReinforceConfig().batch_size // 10}",
        "--set",
        "evaluate_every=500",
    ]
    start = ["--init", "bundled", "--slm", "bundled", "--set", "max_records=null", "--set", "dev_sentences=100"]
    taught = ["--config", "student", "--teacher", "bundled-student-1", "--set", "teacher_decoder=threshold"]
    return {
        "prepare": [text, "--out", corpus, *parser],
        "compress": ["--input", text, "--output", folder / "out.txt", "--model", "bundled-student"],
        "pretrain-slm": ["--data", corpus, "--out", folder / "slm"],
        "train-supervised": ["--data", corpus, *taught, "--out", folder / "student"],
        "train-policy": ["--data", corpus, *start, *tenth_of_an_epoch, "--out", folder / "policy"],
    }


def main(source, sizes):
    cells = {}
    for size in sizes:
        with tempfile.TemporaryDirectory() as scratch:
            folder, text = Path(scratch), Path(scratch, "sentences.txt")
            text.write_text("".join(itertools.islice(read_lines(source), size)), encoding="utf-8")
            environment = os.environ | {"RLC_CACHE": str(folder / "cache")}
            for name, arguments in commands(text, size, folder).items():
                done = measure(["-m", "rl_compress", name, *arguments], environment)
                cells.setdefault(name, []).append(f"{done.seconds:.0f} s, {done.peak_megabytes:,.0f} MB")
                print(name, size, cells[name][-1], file=sys.stderr, flush=True)
    header = ["command", *(f"{size:,} sentences" for size in sizes)]
    print(TextTable("", header, [[name, *row] for name, row in cells.items()]).render("markdown"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), list(map(int, sys.argv[2:])) or [3000, 30_000])
