"""Seconds to compress a document of each format, at two sizes, after start-up.

documents.py SENTENCES [KILOBYTES...]
"""

import itertools
import sys
import textwrap
import time
from pathlib import Path

import rl_compress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions


def cues(number, paragraph):
    lines = textwrap.wrap(paragraph, 42)
    for second, line in enumerate(lines, 100 * number):
        start, end = (time.strftime("%H:%M:%S", time.gmtime(3 * at % 80_000)) for at in (second, second + 1))
        yield f"{second}\n{start},700 --> {end},000\n{line}\n\n"


FORMATS = {
    "markdown": (
        {},
        lambda n, text: f"## Part {n}\n\n{textwrap.fill(text, 90)} *See* [this](a.md).\n\n```\nx = 1\n```\n\n",
    ),
    "html": ({}, lambda n, text: f"<h2>Part {n}</h2>\n<p>{text} <em>See</em> <a href='a.html'>this</a>.</p>\n"),
    "prose": ({"max_words": 0.12}, lambda n, text: textwrap.fill(text, 72) + "\n\n"),
    "srt": ({"max_cps": 17}, lambda n, text: "".join(cues(n, text))),
}


def main(path, *kilobytes):
    compressor = rl_compress.load()
    compressor.compress("The model is warm after this one sentence, which is not timed.")
    for name, (options, written) in FORMATS.items():
        for size in (1000 * int(each) for each in kilobytes or (100, 1000)):
            texts, parts = (record.text for record in read_records(Path(path), ReadOptions())), []
            while sum(map(len, parts)) < size:
                parts.append(written(len(parts), " ".join(itertools.islice(texts, 4))))
            limits = {key: round(value * size) if key == "max_words" else value for key, value in options.items()}
            started = time.perf_counter()
            result = compressor.compress("".join(parts), input_format=name, **limits)
            print(
                f"{name} {limits} {size // 1000} KB: {time.perf_counter() - started:.1f} s, {result.status}", flush=True
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
