"""`make bench`: each of our paths beside its baseline, in one run. Use a quiet machine."""

import json
import statistics
import sys

import click
from measure import measure

from rl_compress.data.google_fetch import fetched_google
from rl_compress.evaluation.tables import TextTable

# Work, its unit, our workload, the baseline's name and its workload.
PAIRS = [
    ("REINFORCE", "episodes/s", "training.reinforce", "A2C on the plain env", "training.a2c"),
    ("REINFORCE", "episodes/s", "training.reinforce", "one sentence at a time", "training.plain_reinforce"),
    ("pretraining", "s to the target", "training.pretraining", "full softmax, padded", "training.plain_pretraining"),
    ("compress", "sentences/s", "inference.compress", "BERT-base classifier", "inference.bert_classifier"),
    ("prepare", "sentences/s", "inference.prepare", "nlp.pipe", "inference.spacy_pipe"),
    ("BERT tagger, int8", "sentences/s", "inference.bert_tagger_int8", "eager fp32", "inference.bert_tagger"),
]


@click.command()
@click.option("--data", help="Some thousands of pairs.  [default: the fetched Google dev set]")
@click.option("--bert", metavar="RUN", help="A trained BERT tagger; without one, its row is left out.")
@click.option("--only", multiple=True, help="Just this work, by the start of its name.")
@click.option("--workload", hidden=True)
def main(data, bert, only, workload):
    if not data and not fetched_google():
        raise click.UsageError("run `rlc fetch google`, or give DATA=FILE")
    data = data or fetched_google()[1]
    if workload:
        module, name = workload.split(".")
        function = getattr(__import__(f"{module}_workloads"), name)
        print(json.dumps(function(data, bert) if "bert_tagger" in name else function(data)))
        return

    measured, rows = {}, []
    for work, unit, ours, baseline_name, baseline in PAIRS:
        if ("BERT tagger" in work and not bert) or (only and not work.startswith(only)):
            continue
        cells = []
        for name in (ours, baseline):
            if name not in measured:
                measured[name] = measure(
                    [__file__, "--data", data, "--workload", name, *(["--bert", bert] if bert else [])]
                )
                print(name, measured[name].result, file=sys.stderr, flush=True)
            result = measured[name].result
            cells.append(f"{result.get('seconds', result['rate']):,.1f} ({measured[name].peak_megabytes:,.0f} MB)")
        gain = measured[ours].result["rate"] / measured[baseline].result["rate"]
        rows.append([work, unit, cells[0], baseline_name, cells[1], f"{gain:.1f}x"])
    print(
        TextTable("", ["work", "unit", "ours (peak memory)", "baseline", "its figure", "gain"], rows).render("markdown")
    )
    for arguments in (
        () if only else (["--help"], ["compress", "The council voted on Tuesday to close the old bridge."])
    ):
        seconds = statistics.median(measure(["-m", "rl_compress", *arguments]).seconds for _ in range(3))
        print(f"rlc {arguments[0]}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
