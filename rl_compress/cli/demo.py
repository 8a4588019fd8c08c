"""What `make demo` runs: the whole pipeline, on the bundled sample or on a file, one real command after another."""

import json
import random
import shlex
from itertools import islice
from pathlib import Path

import click

from rl_compress.cli import rlc
from rl_compress.data.readers import read_records
from rl_compress.data.records import ReadOptions, Record
from rl_compress.errors import RlcError
from rl_compress.training.datasets import sample_file
from rl_compress.training.run import new_run_folder

MAX_RECORDS, MAX_HELD_OUT, SHOWN = 6000, 200, 6
RL_SETTINGS = "learning_rate=0.002", "kl_weight=0.03", "weights.slm=0.6", "target_ratio=0.55"


def _write(path: Path, records: list[Record]) -> None:
    lines = (
        json.dumps({"text": r.text, "tokens": r.tokens, "labels": r.labels or None, "summaries": r.references})
        for r in records
    )
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def _run(*arguments: object) -> None:
    words = list(map(str, arguments))
    click.secho(f"\n$ rlc {shlex.join(words)}", bold=True)
    rlc.main(words, "rlc", standalone_mode=False)


@click.command()
@click.argument("data", required=False, type=click.Path(path_type=Path))
def demo(data: Path | None) -> None:
    try:
        records = list(islice(read_records(data or sample_file(), ReadOptions()), MAX_RECORDS))
    except RlcError as error:
        raise click.ClickException(str(error)) from error
    source = (
        f"the first {len(records):,} records of {data}"
        if data
        else "the bundled sample (model-written and model-labelled)"
    )
    click.echo(f"Training on {source}, less a held-out part.")
    random.Random(0).shuffle(records)
    split = min(MAX_HELD_OUT, max(1, len(records) // 5))
    folder = new_run_folder("demo")
    folder.mkdir(parents=True)
    train, held_out, shown = folder / "train.jsonl", folder / "held-out.jsonl", folder / "examples.jsonl"
    for path, part in ((train, records[split:]), (held_out, records[:split]), (shown, records[: min(split, SHOWN)])):
        _write(path, part)

    shared = "--config", "demo", "--data", train
    _run("pretrain-slm", *shared, "--out", folder / "slm")
    # A start that knows its few sentences by heart would draw the same sample every time, and RL could not move it.
    _run("train-supervised", "--policy", "birnn-chain", *shared, "--set", "epochs=5", "--out", folder / "supervised")
    click.echo("\nThat evaluator has read too little to teach anything, so RL uses the bundled one.")
    models = "--slm", "bundled", "--init", folder / "supervised"
    settings = [part for setting in RL_SETTINGS for part in ("--set", setting)]
    _run("train-policy", "--reward", "slm", *shared, *models, *settings, "--out", folder / "reinforce")
    _run("compress", "--model", folder / "reinforce", "--input", shown, "--format", "diff")
    systems = folder / "supervised", folder / "reinforce", "bundled", "first-n", "keep-all"
    _run("compare", "--data", held_out, "--reward-model", "none", *systems)
    click.echo(f"\nFor the reward curves: .venv/bin/tensorboard --logdir {folder}")


if __name__ == "__main__":
    demo()
