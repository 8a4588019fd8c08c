"""Inference and parsing, ours and the baselines. Each function returns its figures."""

import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from measure import median_rate

from rl_compress.cli.compress_records import BATCH_RECORDS
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.data.streaming import chunks
from rl_compress.parallel import usable_cores
from rl_compress.text.parser_install import find_parser

BERT = "google-bert/bert-base-uncased"
MAX_RECORDS, LARGE_RECORDS = 9000, 12 * BATCH_RECORDS  # any fewer leave no whole round of workers to time
TAGGER_SENTENCES = 2000


def _records(data):
    return list(itertools.islice(read_records(Path(data), ReadOptions()), MAX_RECORDS))


def _steady_rate(finish_times, size):
    """The median over three stretches, once the workers have loaded their models."""
    times = finish_times[min(2 * usable_cores(), len(finish_times) // 4) :]
    step = (len(times) - 1) // 3
    step -= step % min(step, usable_cores())  # workers tend to finish together
    return statistics.median(step * size / (times[start + step] - times[start]) for start in range(0, 3 * step, step))


def compress(data, *options, records=MAX_RECORDS):
    """The command itself, timed by when its lines arrive. No sentence comes twice."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "input.jsonl")
        source.write_text("".join(json.dumps({"text": record.text}) + "\n" for record in _records(data)[:records]))
        command = [sys.executable, "-m", "rl_compress", "compress", "--input", source, "--format", "text", *options]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            times = [time.perf_counter() for _ in itertools.islice(process.stdout, 0, None, BATCH_RECORDS)]
    if process.returncode:
        raise SystemExit(process.returncode)
    return {"rate": _steady_rate(times[:-1], BATCH_RECORDS)}


def student(data):
    return compress(data, "--model", "bundled-student", "--max-words", "12")


def large(data, *options):
    return compress(data, "--model", "bundled-large", "--workers", str(usable_cores()), *options, records=LARGE_RECORDS)


def large_int8(data):
    return large(data, "--int8")


def bert_classifier(data):
    """Raw text to text. The classifier's last layer is untrained, which does not change its cost."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModelForTokenClassification.from_pretrained(BERT).eval()
    texts = sorted((record.text for record in _records(data)), key=lambda text: len(tokenizer.tokenize(text)))
    # Whole batches from across a long sorted list, so that there is as little padding as in a real job.
    every = list(chunks(texts, 32))
    batches = [every[len(every) * eighths // 8] for eighths in (1, 3, 5, 7)]

    @torch.inference_mode()
    def work():
        for batch in batches:
            inputs = tokenizer(batch, padding=True, return_tensors="pt")
            keeps = model(**inputs).logits.argmax(-1).bool()
            tokenizer.batch_decode([ids[keep] for ids, keep in zip(inputs["input_ids"], keeps, strict=True)])
        return sum(map(len, batches))

    return {"rate": median_rate(work)}


def prepare(data):
    """Reading, parsing, aligning and writing, after start-up."""
    from rl_compress.data.prepare import write_shards

    size = 250
    with tempfile.TemporaryDirectory() as folder:
        shards = write_shards(chunks(_records(data), size), Path(folder), find_parser(), usable_cores())
        return {"rate": _steady_rate([time.perf_counter() for _ in shards], size)}


def spacy_pipe(data):
    import spacy

    nlp, texts = spacy.load(find_parser()), (record.text for record in _records(data))
    return {"rate": median_rate(lambda: len(list(nlp.pipe(itertools.islice(texts, 600)))))}


def bert_tagger(data, run, int8=False):
    from rl_compress.data.prepare import load_corpus
    from rl_compress.lm.int8 import quantize_encoder
    from rl_compress.policies.algorithms.monitoring import held_out_summary
    from rl_compress.policies.predict import threshold_masks
    from rl_compress.policies.registry import load_policy

    examples, policy = list(itertools.islice(load_corpus([data]), TAGGER_SENTENCES)), load_policy(run).policy
    if int8:
        quantize_encoder(policy)
    parts, masks = chunks([example.sentence for example in examples], TAGGER_SENTENCES // 8), []

    def work():
        part = next(parts)
        masks.extend(threshold_masks(policy, part))
        return len(part)

    return {"rate": median_rate(work, repeats=7), "f1": held_out_summary(examples, masks)["eval/f1"]}


def bert_tagger_int8(data, run):
    return bert_tagger(data, run, int8=True)


def train_tagger(data, run):
    """A quick MiniLM tagger, on pairs that `bert_tagger` does not measure."""
    from rl_compress.policies.algorithms.supervised import SupervisedConfig
    from rl_compress.policies.algorithms.train_supervised import train_supervised
    from rl_compress.training.run import RunOptions

    pairs = Path(f"{run}.jsonl")
    rest = _records(data)[TAGGER_SENTENCES:]
    pairs.write_text("".join(json.dumps(record.fields) + "\n" for record in rest[:1700]))
    network = {"encoder": "sentence-transformers/all-MiniLM-L6-v2", "threshold": 0.4}
    settings = {"epochs": 1, "batch_size": 16, "learning_rate": 2.5e-4, "dev_sentences": 50}
    train_supervised(
        SupervisedConfig(data=[str(pairs)], policy="bert", network=network, **settings), RunOptions(Path(run))
    )
    return {}
