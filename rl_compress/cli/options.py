"""Options that several commands share."""

import os
import sys
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from rl_compress.data.records import ReadOptions

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

FILE = click.Path(path_type=Path)
RATIO = click.FloatRange(0, 1, min_open=True)


def stacked(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _set_threads(_context: click.Context, _option: click.Parameter, threads: int | None) -> None:
    if threads:
        # ONNX Runtime follows the first, and torch reads both as it is imported.
        os.environ.update(OMP_NUM_THREADS=str(threads), MKL_NUM_THREADS=str(threads))
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)


hardware_options = stacked(
    click.option("--device", default="auto", show_default=True, help="auto, cpu, cuda or cuda:N."),
    click.option("--threads", type=click.IntRange(1), callback=_set_threads, expose_value=False, help="CPU threads."),
)
parser_option = click.option("--parser", metavar="NAME|DIR", help="A spaCy model.  [default: en_core_web_sm]")
trust_option = click.option("--trust-code", is_flag=True, help="Allow a run to import the plug-in code that it names.")
table_format_option = click.option(
    "--format", "format_name", type=click.Choice(["table", "markdown", "json"]), default="table", show_default=True
)
data_option = click.option("--data", required=True, type=FILE, help="A data file or a prepared corpus.")


def decoding_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds --decoder, --int8, and the options of a request, which it passes on as `length`."""

    @click.option(
        "--decoder",
        type=click.Choice(["chain", "tree", "threshold"]),
        help="chain and tree obey the rules; threshold is the papers'.  [default: chain for a chain policy, else tree]",
    )
    @click.option("--style", metavar="NAME", help="tight, light or news, for the bundled models.  [default: the first]")
    @click.option("--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Else keep more, or everything.")
    @click.option("--ratio", type=RATIO, help="Share of tokens to keep.  [default: the model's choice]")
    @click.option("--max-words", type=click.IntRange(1), help="For the whole record.")
    @click.option("--max-chars", type=click.IntRange(1), help="For the whole record.")
    @click.option("--no-split", is_flag=True, help="Compress a paragraph as one unit, which may drop sentences.")
    @click.option("--int8", is_flag=True, help="Quantise a pretrained encoder, for speed on a CPU.")
    @wraps(command)
    def with_length(no_split: bool, **rest: Any) -> Any:
        length = {name: rest.pop(name) for name in ("ratio", "max_words", "max_chars", "style", "min_confidence")}
        return command(length=length | {"split": not no_split}, **rest)

    return with_length


def reading_options(*, references: bool = True, labels: bool = False, more_formats: Sequence[str] = ()) -> Decorator:
    """Adds the options that say how to read a file, and passes them on as `read`."""
    formats = click.Choice(["text", "jsonl", "csv", "tsv", *more_formats])
    options = [
        click.option("--input-format", type=formats, help="Else by file name."),
        click.option("--text-field", metavar="NAME", help="The field or column that holds the text."),
        click.option("--encoding", default="utf-8", show_default=True, help="Of the files read."),
    ]
    if references:
        described = "The field or column that holds a compression; repeat it for several."
        options.append(
            click.option("--reference-field", "reference_fields", metavar="NAME", multiple=True, help=described)
        )
    if labels:
        described = "One annotator's rows of 0 and 1 for a file of tokenised sentences; repeat it for several."
        options.append(click.option("--labels", "label_files", type=FILE, multiple=True, help=described))

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @stacked(*options)
        @wraps(command)
        def with_read_options(input_format: str | None, text_field: str | None, encoding: str, **rest: Any) -> Any:
            fields, files = rest.pop("reference_fields", ()), rest.pop("label_files", ())
            return command(read=ReadOptions(input_format, text_field, fields, files, encoding, references), **rest)

        return with_read_options

    return decorate
