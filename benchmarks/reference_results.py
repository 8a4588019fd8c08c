"""Keeps runs/reference/, and the generated tables of docs/results.md.

reference_results.py store TEST RUN...   each run's masks, speed and training facts, as NAME-seedN.result.json
reference_results.py score TEST [NAME...]  scores those masks, or just the named ones, into summary.json
reference_results.py write               the tables, from summary.json alone
"""

import json
import re
from pathlib import Path

import click
import numpy as np
import torch
import yaml

from rl_compress.data.prepare import load_corpus, load_parser
from rl_compress.decoding.request import Request
from rl_compress.evaluation.checker.checker import Checker
from rl_compress.evaluation.outputs import RESULT_SUFFIX, Decoding, prediction_outputs, run_outputs, stored_result
from rl_compress.evaluation.report import difference_cell, interval_cell, json_text
from rl_compress.evaluation.scoring import Benchmark, Row
from rl_compress.evaluation.tables import TextTable
from rl_compress.text.parser_install import find_parser
from rl_compress.training.run import read_info

ROOT = Path(__file__).parent.parent
REFERENCE, DOCUMENT = ROOT / "runs/reference", ROOT / "docs/results.md"
SUMMARY = REFERENCE / "summary.json"
LAYOUT = yaml.safe_load((REFERENCE / "layout.yaml").read_text(encoding="utf-8"))
COMPARED = {
    "f1": "F1",
    "relation_f1": "relation F1",
    "compression_ratio": "ratio",
    "slm": "R_SLM",
    "grammar": "grammar",
}


@click.group()
def main():
    torch.set_num_threads(1)


@main.command()
@click.argument("test")
@click.argument("runs", nargs=-1)
@click.option("--decoder", default="threshold")
@click.option("--name", help="[default: the run folder's, without its digest]")
@click.option("--style")
def store(test, runs, decoder, name, style):
    corpus = load_corpus([test])
    for run in runs:
        # The papers take a record as one unit; the other decoders are scored as `rlc compress` runs them.
        request = Request(split=decoder != "threshold", style=style)
        outputs = run_outputs(run, corpus, list(corpus), Decoding(request, decoder))
        info = read_info(Path(run))
        facts = {key: info[key] for key in ("training_sentences", "steps", "hardware", "metrics") if key in info}
        stem = name or re.sub(r"-[0-9a-f]{10}$", "", Path(run).name)
        (REFERENCE / f"{stem}{RESULT_SUFFIX}").write_text(json_text(facts | stored_result(outputs)), encoding="utf-8")


@main.command()
@click.argument("test")
@click.argument("names", nargs=-1)
def score(test, names):
    benchmark, rows, systems = Benchmark(load_corpus([test]), load_parser(find_parser()), Checker()), {}, {}
    for name in names or LAYOUT["systems"]:
        if files := sorted(REFERENCE.glob(f"{name}-seed*{RESULT_SUFFIX}")):
            rows[name] = Row(name, [benchmark.score(prediction_outputs(path, benchmark.examples)) for path in files])
            speed = np.median([run.outputs.sentences_per_second for run in rows[name].runs])
            systems[name] = rows[name].summary() | {"sentences_per_second": speed}
    differences = {
        question: {metric: vars(rows[first].minus(rows[second], metric)) for metric in COMPARED}
        for question, (first, second) in LAYOUT["differences"].items()
        if first in rows and second in rows
    }
    rounded = json.loads(
        json_text({"systems": systems, "differences": differences}), parse_float=lambda x: round(float(x), 5)
    )
    before = json.loads(SUMMARY.read_text(encoding="utf-8"))
    known = {part: before[part] | rounded[part] for part in rounded}
    ordered = {part: {name: own[name] for name in LAYOUT[part] if name in own} for part, own in known.items()}
    SUMMARY.write_text(json.dumps(ordered) + "\n", encoding="utf-8")


@main.command()
def write():
    summary = json.loads(SUMMARY.read_text(encoding="utf-8"))
    rows = []
    for name, found in summary["systems"].items():
        f1 = interval_cell(found["f1"], found["intervals"]["f1"])
        f1 += f" ±{found['seed_deviations']['f1']:.3f}" if found["seeds"] > 1 else ""
        others = [f"{found[metric]:.3f}" for metric in ("relation_f1", "compression_ratio", "grammar")]
        speed = f"{found['sentences_per_second']:,.0f}" if found["sentences_per_second"] else ""
        rows.append(
            [
                *LAYOUT["systems"][name],
                found["decoder"],
                str(found["seeds"]),
                f1,
                *others,
                f"{found['intact']:.0%}",
                speed,
            ]
        )
    header = "system,training data,encoder,decoder,seeds,F1,relation F1,ratio,grammar,intact,sentences/s".split(",")
    differences = [
        [question, *(difference_cell(each[metric], 4 if metric == "slm" else 3) for metric in COMPARED)]
        for question, each in summary["differences"].items()
    ]
    text = DOCUMENT.read_text(encoding="utf-8")
    for marker, table in (
        ("systems", TextTable("", header, rows)),
        ("differences", TextTable("", ["", *COMPARED.values()], differences)),
    ):
        before, _, rest = text.partition(f"<!-- {marker} -->\n")
        text = f"{before}<!-- {marker} -->\n{table.render('markdown')}{rest[rest.index('<!-- end -->') :]}"
    DOCUMENT.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
