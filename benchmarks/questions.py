"""Does the answer to a question survive when its passage is cut?

questions.py QUESTIONS [MODEL] [--no-reader]   QUESTIONS has records with `text`, `query` and `answer`

With the reader, it also gives the exact-match score of a public question-answering model on each output.
"""

import re
import sys
from functools import cache
from pathlib import Path
from statistics import fmean

import numpy as np
import torch

import rl_compress
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.english.questions import overlaps
from rl_compress.lm import reranker
from rl_compress.lm.hub import from_pretrained, load_tokenizer
from rl_compress.text.splitter import Splitter

READER, LONGEST_ANSWER = "distilbert/distilbert-base-cased-distilled-squad", 30
SHARES = {"a third": 1 / 3, "a half": 1 / 2}


def normalized(text):
    """As SQuAD compares answers."""
    return " ".join(word for word in re.sub(r"[^\w\s]", "", text.lower()).split() if word not in ("a", "an", "the"))


def ranked_sentences(row, words, score, splitter):
    """The best sentences in their own order, with the last one cut off at the limit."""
    sentences = [row["text"][s.spans[0][0] : s.spans[-1][1]] for s in splitter.parse([row["text"]])[0].parts()]
    chosen = {}
    for index in np.argsort(-score(row["query"], sentences), kind="stable"):
        chosen[index] = sentences[index].split()[: words - sum(map(len, chosen.values()))]
    return " ".join(word for index in sorted(chosen) for word in chosen[index])


def make_reader():
    from transformers import AutoModelForQuestionAnswering

    tokenizer, model = load_tokenizer(READER), from_pretrained(AutoModelForQuestionAnswering, READER).eval()

    @cache
    @torch.inference_mode()
    def answer(question, text):
        inputs = tokenizer(question, text, truncation="only_second", return_offsets_mapping=True, return_tensors="pt")
        output = model(input_ids=inputs["input_ids"])
        outside = torch.tensor([part != 1 for part in inputs.sequence_ids()])
        starts, ends = (logits[0].masked_fill(outside, -1e4) for logits in (output.start_logits, output.end_logits))
        spans = (starts[:, None] + ends + 1e3).triu().tril(LONGEST_ANSWER)
        first, last = divmod(int(spans.argmax()), len(spans))
        return text[inputs["offset_mapping"][0, first, 0] : inputs["offset_mapping"][0, last, 1]]

    return answer


def main(path, model="bundled", has_reader=True):
    rows = [record.fields for record in read_records(Path(path), ReadOptions(read_references=False))]
    compressor, splitter, rerank = rl_compress.load(model), Splitter(), reranker.Reranker()
    remembered = cache(rerank)
    reranker.Reranker = lambda: lambda question, texts: remembered(question, tuple(texts)).copy()
    systems = {
        "truncation": lambda row, words: " ".join(row["text"].split()[:words]),
        "sentences by overlap": lambda row, words: ranked_sentences(row, words, overlaps, splitter),
        "sentences by the reranker": lambda row, words: ranked_sentences(row, words, reranker.Reranker(), splitter),
        "--query": lambda row, words: compressor.compress(row["text"], query=row["query"], max_words=words).text,
    }
    reader = make_reader() if has_reader else None

    def report(name, outputs, is_read):
        pairs = list(zip(rows, outputs, strict=True))
        cells = [name, f"{fmean(len(text.split()) / len(row['text'].split()) for row, text in pairs):.2f}"]
        cells.append(f"{fmean(row['answer'].lower() in text.lower() for row, text in pairs):.1%}")
        if reader and is_read:
            exact = (normalized(reader(row["query"], text)) == normalized(row["answer"]) for row, text in pairs)
            cells.append(f"{fmean(exact):.1%}")
        print("|", " | ".join(cells), "|", flush=True)

    print("| System | Words kept | Answer survives | Exact match |")
    report("the whole passage", [row["text"] for row in rows], True)
    for label, share in SHARES.items():
        for name, system in systems.items():
            outputs = [system(row, max(1, int(share * len(row["text"].split())))) for row in rows]
            report(f"{name}, {label}", outputs, label == "a third" and "reranker" not in name)


if __name__ == "__main__":
    main(
        *(argument for argument in sys.argv[1:] if argument != "--no-reader"), has_reader="--no-reader" not in sys.argv
    )
