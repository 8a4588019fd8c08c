"""Writes the files that `--config large` and the bundled judge are trained on.

training_data.py DATA OUT   DATA holds the public research data, in genres/ and google/
"""

import json
import sys
from itertools import islice
from pathlib import Path

from masked_labels import read_rows, unpack

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions

LABELS = Path(__file__).with_name("labels")
NEWS_PAIRS, NEWS_DEV_PAIRS = 6000, 219


def rows_of(path):
    return [record.fields for record in read_records(path, ReadOptions())]


def styled(rows, style_of_compression):
    blank = dict.fromkeys(("tight", "light", "news"))
    for row in rows:
        yield {"text": row["text"]} | blank | {"light": row.get("light"), style_of_compression: row["compression"]}


def write(path, *parts):
    path.write_text("".join(json.dumps(row) + "\n" for part in parts for row in part), encoding="utf-8")


def main(data, out):
    out.mkdir(parents=True, exist_ok=True)
    genres, google = data / "genres", data / "google"
    unlabelled = [row["text"] for row in rows_of(genres / "unlabelled.jsonl.gz")]
    references = [
        *rows_of(genres / "train.jsonl.gz"),
        *unpack(unlabelled, read_rows(LABELS / "references.masks.jsonl")),
    ]
    references += [row for name in ("written", "hard-kinds") for row in read_rows(LABELS / f"{name}.jsonl")]
    news, news_dev = rows_of(google / "train.jsonl.gz"), rows_of(google / "dev.jsonl.gz")
    write(out / "styles.jsonl", styled(references, "tight"), styled(islice(news, NEWS_PAIRS), "news"))
    write(
        out / "styles-dev.jsonl",
        styled(rows_of(genres / "dev.jsonl"), "tight"),
        styled(news_dev[:NEWS_DEV_PAIRS], "news"),
    )
    rounds = sorted(LABELS.glob("judged-*"))
    write(
        out / "judged.jsonl",
        *(unpack(unlabelled, read_rows(path)) if ".masks" in path.name else read_rows(path) for path in rounds),
    )
    held_out = rows_of(genres / "judged-dev.jsonl.gz")
    write(out / "judged-dev.jsonl", (row for row in held_out if row["systems"] != ["reference"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
