"""Inference and parsing, ours and the baselines. Each function returns its figures."""

import itertools
import statistics
import tempfile
import time
from pathlib import Path

from measure import median_rate

from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions
from rl_compress.data.streaming import chunks
from rl_compress.parallel import map_in_order, usable_cores
from rl_compress.text.parser_install import find_parser

BERT = "google-bert/bert-base-uncased"


def _records(data):
    return list(read_records(Path(data), ReadOptions()))


def _steady_rate(finish_times, size):
    """The median over three stretches, once the workers have loaded their models."""
    times = finish_times[2 * usable_cores() :]
    step = (len(times) - 1) // 3
    return statistics.median(step * size / (times[start + step] - times[start]) for start in range(0, 3 * step, step))


def compress(data):
    """What `rlc compress --input FILE` does, after start-up."""
    from rl_compress.cli.compress import BATCH_RECORDS
    from rl_compress.cli.compress_job import CompressJob

    batches = chunks(itertools.islice(itertools.cycle(_records(data)), 6000), BATCH_RECORDS)
    job = CompressJob({}, {}, 0)
    return {
        "rate": _steady_rate([time.perf_counter() for _ in map_in_order(job, batches, usable_cores())], BATCH_RECORDS)
    }


def bert_classifier(data):
    """Raw text to text. The classifier's last layer is untrained, which does not change its cost."""
    import torch
    from transformers import AutoModelForTokenClassification, AutoTokenizer

    tokenizer, model = AutoTokenizer.from_pretrained(BERT), AutoModelForTokenClassification.from_pretrained(BERT).eval()
    texts = sorted((record.text for record in _records(data)[:3200]), key=len)
    # Whole batches of a long sorted list, spread over its lengths, so that there is as little padding as in a real job.
    batches = list(chunks(texts, 32))[16::33]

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
    from rl_compress.data import prepare

    size = 500
    with tempfile.TemporaryDirectory() as folder:
        groups = chunks(itertools.islice(itertools.cycle(_records(data)), 17 * size), size)
        shards = prepare.write_shards(groups, Path(folder), find_parser(), usable_cores())
        return {"rate": _steady_rate([time.perf_counter() for _ in shards], size)}


def spacy_pipe(data):
    import spacy

    nlp, texts = spacy.load(find_parser()), itertools.cycle(record.text for record in _records(data))
    return {"rate": median_rate(lambda: len(list(nlp.pipe(itertools.islice(texts, 600)))))}


def bert_tagger(data, run, int8=False):
    from rl_compress.data.prepare import load_corpus
    from rl_compress.policies.monitoring import held_out_summary
    from rl_compress.policies.predict import threshold_masks
    from rl_compress.policies.quantize import quantize_encoder
    from rl_compress.policies.registry import load_policy

    examples, policy = list(itertools.islice(load_corpus([data]), 1000)), load_policy(run).policy
    if int8:
        quantize_encoder(policy)
    parts, masks = chunks(examples, 250), []
    rate = median_rate(lambda: masks.extend(threshold_masks(policy, [each.sentence for each in next(parts)])) or 250)
    return {"rate": rate, "f1": held_out_summary(examples, masks)["eval/f1"]}


def bert_tagger_int8(data, run):
    return bert_tagger(data, run, int8=True)
