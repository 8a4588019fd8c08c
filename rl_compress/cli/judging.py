"""What `evaluate`, `compare` and `ratings` share: their options, and opening the data with its judges."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rl_compress.cli.options import (
    data_option,
    decoding_options,
    hardware_options,
    parser_option,
    reading_options,
    stacked,
    trust_option,
)
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError

if TYPE_CHECKING:
    from rl_compress.evaluation.outputs import Decoding
    from rl_compress.evaluation.scoring import Benchmark

judge_options = stacked(
    click.option("--slm", default="bundled", show_default=True, metavar="RUN", help="The evaluator for R_SLM."),
    click.option("--judge", metavar="NAME", help="A Hugging Face causal LM, as a second opinion on fluency."),
    click.option("--reward-model", default="bundled", show_default=True, metavar="RUN", help="The judge, or none."),
)
benchmark_options = stacked(
    data_option,
    decoding_options,
    judge_options,
    reading_options(labels=True),
    parser_option,
    hardware_options,
    trust_option,
)


def open_benchmark(
    data: Path,
    read: ReadOptions,
    parser: str | None,
    slm: str,
    judge: str | None,
    reward_model: str,
    length: dict[str, Any],
    decoder: str | None,
    device: str,
    int8: bool,
    trust_code: bool,
) -> tuple["Benchmark", "Decoding"]:
    from rl_compress.data.prepare import load_corpus, load_parser
    from rl_compress.decoding.request import Request
    from rl_compress.evaluation.checker.checker import Checker
    from rl_compress.evaluation.outputs import Decoding
    from rl_compress.evaluation.scoring import Benchmark
    from rl_compress.text.parser_install import find_parser
    from rl_compress.training.device import choose_device

    decoding = Decoding(Request(**length), decoder, choose_device(device), trust_code, read.encoding, int8)
    corpus = load_corpus([data], parser, read)
    return Benchmark(
        corpus, load_parser(find_parser(parser)), Checker(slm, judge, decoding.device, reward_model)
    ), decoding


def named_systems(arguments: Sequence[str]) -> dict[str, list[str]]:
    """Each argument is a system, or NAME=FIRST,SECOND for one with several seeds."""
    systems: dict[str, list[str]] = {}
    for argument in arguments:
        name, equals, sources = argument.partition("=")
        if equals and not Path(argument).exists():
            members = sources.split(",")
        else:
            short = Path(argument).name.removesuffix(".result.json").removesuffix(".txt") or argument
            name, members = argument if short in systems else short, [argument]
        if name in systems:
            raise RlcError(f"two systems are called {name}; name them as NAME=SYSTEM")
        systems[name] = members
    return systems
