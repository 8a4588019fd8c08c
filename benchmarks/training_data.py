"""Writes the files that the bundled policies and the judge are trained on.

training_data.py DATA OUT   DATA holds the public research data, in genres/ and google/
"""

import json
import random
import sys
from itertools import compress, islice
from pathlib import Path

from masked_labels import read_rows, unpack

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions

LABELS = Path(__file__).with_name("labels")
NEWS_PAIRS, NEWS_DEV_PAIRS, LOSSY_PAIRS, DISTIL_LOSSY_PAIRS = 6000, 219, 116_000, 16_000
# Meetings and parliament are most of the unlabelled text, and would crowd out the other genres.
MOST_OF_A_GENRE = 7500
FEWEST_WORDS = 9  # a shorter sentence gives RL little to decide
RL_SENTENCES, RL_NEWS_SENTENCES = 15_000, 1500


def rows_of(path):
    return [record.fields for record in read_records(path, ReadOptions())]


def styled(rows, style_of_compression):
    blank = dict.fromkeys(("tight", "light", "news"))
    for row in rows:
        yield {"text": row["text"]} | blank | {"light": row.get("light"), style_of_compression: row.get("compression")}


def as_text(row):
    return {"text": " ".join(row["tokens"]), "compression": " ".join(compress(row["tokens"], row["labels"]))}


def write(path, *parts):
    path.write_text("".join(json.dumps(row) + "\n" for part in parts for row in part), encoding="utf-8")


def balanced(rows, first):
    """The texts of each genre up to a limit, with those in `first` before the others."""
    genres = {}
    for row in sorted(random.Random(0).sample(rows, len(rows)), key=lambda row: row["text"] not in first):
        genres.setdefault(row["genre"], []).append(row["text"])
    return [text for texts in genres.values() for text in texts[:MOST_OF_A_GENRE]]


def main(data, out):
    out.mkdir(parents=True, exist_ok=True)
    genres, google = data / "genres", data / "google"
    unlabelled = rows_of(genres / "unlabelled.jsonl.gz")
    lines = [row["text"] for row in unlabelled]

    def labels(*patterns):
        for path in sorted(path for pattern in patterns for path in LABELS.glob(pattern)):
            yield from unpack(lines, read_rows(path)) if ".masks" in path.name else read_rows(path)

    references = [*rows_of(genres / "train.jsonl.gz"), *labels("references*", "corrections*", "written*", "hard-*")]
    news, news_dev = rows_of(google / "train.jsonl.gz"), rows_of(google / "dev.jsonl.gz")
    write(out / "styles.jsonl", styled(references, "tight"), styled(news[:NEWS_PAIRS], "news"))
    write(
        out / "styles-dev.jsonl",
        styled(rows_of(genres / "dev.jsonl"), "tight"),
        styled(news_dev[:NEWS_DEV_PAIRS], "news"),
    )

    labelled = dict.fromkeys(row["text"] for row in references)
    texts = [{"text": text} for text in labelled | dict.fromkeys(balanced(unlabelled, labelled))]
    lossy = list(map(as_text, islice(rows_of(google / "train-rest.jsonl.gz"), LOSSY_PAIRS)))
    write(out / "lossy.jsonl", styled(lossy[DISTIL_LOSSY_PAIRS:], "news"))
    write(out / "distil.jsonl", styled(texts, "news"), styled(news, "news"), styled(lossy[:DISTIL_LOSSY_PAIRS], "news"))
    long_enough = [row for row in texts if len(row["text"].split()) >= FEWEST_WORDS]
    news_texts = [{"text": row["text"]} for row in news[:RL_NEWS_SENTENCES]]
    write(out / "rl.jsonl", random.Random(0).sample(long_enough, RL_SENTENCES), news_texts)
    tight = [{"text": row["text"], "compression": row["compression"]} for row in references]
    write(out / "tight.jsonl", (row for row in tight if len(row["text"].split()) >= FEWEST_WORDS))

    write(out / "judged.jsonl", labels("judged-[123]*"))
    for number in (3, 4, 5):  # each calibrates the confidence of the policy that it judged
        write(out / f"judged-{number}.jsonl", labels(f"judged-{number}*"))
    held_out = rows_of(genres / "judged-dev.jsonl.gz")
    write(out / "judged-dev.jsonl", (row for row in held_out if row["systems"] != ["reference"]))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
