"""`make bench`: each of our paths beside its baseline, in one run. Use a quiet machine."""

import importlib
import json
import statistics
import sys
import tempfile
from functools import cache
from pathlib import Path

import click
from measure import measure

from rl_compress.data.google_fetch import fetched_google
from rl_compress.evaluation.tables import TextTable
from rl_compress.startup import collect_garbage_rarely

# Work, its unit, our workload, the baseline's name and its workload.
PAIRS = [
    ("REINFORCE", "episodes/s", "training.reinforce", "A2C on the plain env", "training.a2c"),
    ("REINFORCE", "episodes/s", "training.reinforce", "one sentence at a time", "training.plain_reinforce"),
    ("pretraining", "s to the target", "training.pretraining", "full softmax, padded", "training.plain_pretraining"),
    ("compress", "sentences/s", "inference.compress", "BERT-base classifier", "inference.bert_classifier"),
    ("compress, student", "sentences/s", "inference.student", "BERT-base classifier", "inference.bert_classifier"),
    ("compress, large", "sentences/s", "inference.large", "BERT-base classifier", "inference.bert_classifier"),
    ("compress, int8", "sentences/s", "inference.large_int8", "BERT-base classifier", "inference.bert_classifier"),
    ("prepare", "sentences/s", "inference.prepare", "nlp.pipe", "inference.spacy_pipe"),
    ("BERT tagger, int8", "sentences/s", "inference.bert_tagger_int8", "eager fp32", "inference.bert_tagger"),
]
SENTENCE = "The council voted on Tuesday to close the old bridge."
START_UP = {
    "import torch": ["-c", "import torch"],  # the baseline
    "rlc --help": ["-m", "rl_compress", "--help"],
    "the student's first answer": ["-m", "rl_compress", "compress", "--model", "bundled-student", SENTENCE],
    "the first answer of bundled": ["-m", "rl_compress", "compress", SENTENCE],
}
PUBLIC_DEV = Path(__file__).parents[2] / "shared/data/google/dev.jsonl.gz"


def default_data():
    if google := fetched_google():
        return google[1]
    if PUBLIC_DEV.exists():
        return PUBLIC_DEV
    raise click.UsageError("run `rlc fetch google`, or give DATA=FILE")


@cache
def run_workload(name, data, bert):
    measured = measure([__file__, "--data", data, "--bert", bert, "--workload", name])
    print(name, measured.result, file=sys.stderr, flush=True)
    return measured


def cell(measured):
    return f"{measured.result.get('seconds', measured.result['rate']):,.1f} ({measured.peak_megabytes:,.0f} MB)"


def remark(ours, baseline):
    if "gflops" in ours:
        share = ours["gflops"] / ours["matrix_product_gflops"]
        return f"{ours['gflops']:.0f} GFLOP/s, {share:.0%} of the matrix-product rate"
    return f"F1 {ours['f1']:.4f} against {baseline['f1']:.4f}" if "f1" in ours else ""


def table(pairs, data, bert):
    rows = []
    for work, unit, our_name, title, baseline_name in pairs:
        if "tagger" in our_name and not Path(bert).exists():
            run_workload("inference.train_tagger", data, bert)
        ours, baseline = run_workload(our_name, data, bert), run_workload(baseline_name, data, bert)
        gain = f"{ours.result['rate'] / baseline.result['rate']:.1f}x"
        rows.append([work, unit, cell(ours), title, cell(baseline), gain, remark(ours.result, baseline.result)])
    return TextTable("", ["work", "unit", "ours (peak memory)", "baseline", "its figure", "gain", "also"], rows)


def existing_run(context, _option, run):
    """A workload is told where to put the tagger that it trains. A user's run must be there."""
    if run and not Path(run).exists() and "--workload" not in sys.argv:
        raise click.BadParameter(f"there is no run {run}", context)
    return run


@click.command()
@click.option("--data", help="5,000 pairs or more, as JSON Lines.  [default: the Google dev set]")
@click.option("--bert", metavar="RUN", callback=existing_run, help="A BERT tagger's run.  [default: train a quick one]")
@click.option("--only", multiple=True, help="Just this work, or start-up, by the start of its name.")
@click.option("--workload", hidden=True)
def main(data, bert, only, workload):
    data = data or default_data()
    if workload:
        collect_garbage_rarely()  # as the commands do; the baselines get it too
        module, name = workload.split(".")
        function = getattr(importlib.import_module(f"{module}_workloads"), name)
        print(json.dumps(function(data, bert) if "tagger" in name else function(data)))
        return
    with tempfile.TemporaryDirectory() as scratch:
        pairs = [pair for pair in PAIRS if pair[0].startswith(only or "")]
        print(table(pairs, data, bert or Path(scratch, "tagger")).render("markdown"))
    if "start-up".startswith(only or ""):
        seconds = {name: statistics.median(measure(each).seconds for _ in range(5)) for name, each in START_UP.items()}
        for name, own in seconds.items():
            print(f"{name}: {own:.2f} s, {own / seconds['import torch']:.2f} of the baseline")


if __name__ == "__main__":
    main()
