"""How often the answer survives under LLMLingua-2's model: llmlingua.py QUESTIONS

Each passage keeps the words with the highest mean chance of being preserved. That is the model's own rule, without the
options of its package. It does not read the question.
"""

import sys
from functools import cache
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions

MODEL = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
WORDS_AT_ONCE = 250  # so that their pieces fit the encoder


def main(path):
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForTokenClassification.from_pretrained(MODEL)

    @cache
    @torch.inference_mode()
    def chances(text):
        words, found = text.split(), []
        for part in (words[start : start + WORDS_AT_ONCE] for start in range(0, len(words), WORDS_AT_ONCE)):
            pieces = tokenizer(part, is_split_into_words=True, truncation=True, max_length=512, return_tensors="pt")
            kept, owners = model(**pieces).logits[0].softmax(-1)[:, 1].numpy(), np.array(pieces.word_ids())
            found += [kept[owners == word].mean() if word in owners else 0.0 for word in range(len(part))]
        return np.array(found)

    def compressed(text, share):
        words = text.split()
        return " ".join(words[index] for index in sorted(np.argsort(-chances(text))[: round(share * len(words))]))

    rows = [record.fields for record in read_records(Path(path), ReadOptions())]
    for share in (1 / 3, 1 / 2):
        survives = np.mean([row["answer"].lower() in compressed(row["text"], share).lower() for row in rows])
        print(f"at {share:.2f} of the words, the answer survives in {survives:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
