"""Labels on sentences that are not ours, stored without their text.

masked_labels.py pack SENTENCES LABELS     JSON Lines with text to ones with line numbers and masks, on standard output
masked_labels.py unpack SENTENCES PACKED   the other way

A mask is hexadecimal, behind a leading 1. It has a bit for each run of word characters, and for each other character
that is not a space, so it does not depend on the tokenizer.
"""

import json
import re
import sys
from pathlib import Path

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.text.align import align
from rl_compress.text.sentence import Sentence

COMPRESSIONS = ("compression", "light")
PIECE = re.compile(r"\w+|\S")


def mask_of(text, compression):
    spans = [match.span() for match in PIECE.finditer(text)]
    pieces = Sentence(text, spans, [""] * len(spans), [""] * len(spans), [-1] + [0] * (len(spans) - 1))
    return format(int("1" + "".join("01"[keep] for keep in align(pieces, compression).mask), 2), "x")


def text_of(text, mask):
    bits = iter(format(int(mask, 16), "b")[1:])
    return " ".join(PIECE.sub(lambda piece: piece[0] if next(bits) == "1" else " ", text).split())


def read_texts(path):
    return [record.text for record in read_records(Path(path), ReadOptions(read_references=False))]


def read_rows(path):
    return map(json.loads, Path(path).read_text(encoding="utf-8").splitlines())


def pack(texts, rows):
    lines = {text: number for number, text in enumerate(texts, 1)}
    for row in rows:
        text = row.pop("text")
        yield {"line": lines[text]} | row | {name: mask_of(text, row[name]) for name in COMPRESSIONS if name in row}


def unpack(texts, rows):
    for row in rows:
        text = texts[row.pop("line") - 1]
        yield {"text": text} | row | {name: text_of(text, row[name]) for name in COMPRESSIONS if name in row}


if __name__ == "__main__":
    action, sentences, labels = sys.argv[1:]
    for row in {"pack": pack, "unpack": unpack}[action](read_texts(sentences), read_rows(labels)):
        print(json.dumps(row, ensure_ascii=False, separators=(",", ":")))
