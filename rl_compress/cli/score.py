from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rl_compress.cli.compress_formats import json_line
from rl_compress.cli.judging import judge_options
from rl_compress.cli.options import FILE, hardware_options, parser_option, reading_options
from rl_compress.cli.output import check_output, open_output
from rl_compress.console import notice, printable
from rl_compress.data.lines import STDIN
from rl_compress.data.readers import RecordFile, format_of
from rl_compress.data.records import REFERENCE_FIELDS, ReadOptions, Record, find_field

if TYPE_CHECKING:
    from rl_compress.evaluation.checker.checker import Judgement

BATCH_RECORDS = 256


@click.command()
@click.argument("text", required=False)
@click.argument("compression", required=False)
@click.option("--input", "source", type=FILE, help="Records with a text and a compression, or sentences alone.")
@click.option("--output", type=FILE)
@click.option(
    "--format", "format_name", type=click.Choice(["text", "jsonl"]), help="[default: jsonl for a .jsonl output]"
)
@judge_options
@reading_options()
@parser_option
@hardware_options
def score(
    text: str | None,
    compression: str | None,
    source: Path | None,
    output: Path | None,
    format_name: str | None,
    slm: str,
    judge: str | None,
    reward_model: str,
    read: ReadOptions,
    parser: str | None,
    device: str,
) -> None:
    """Judge a COMPRESSION of a TEXT with no reference, or a TEXT alone; or each record of a file or standard input."""
    from rl_compress.data.streaming import available_batches
    from rl_compress.evaluation.checker.checker import Checker
    from rl_compress.evaluation.reparse import reparse
    from rl_compress.text.align import align
    from rl_compress.text.parser import Parser
    from rl_compress.text.parser_install import find_parser
    from rl_compress.training.device import choose_device

    if text is not None and source:
        raise click.UsageError("give TEXT or --input, not both")
    check_output(output, [source or STDIN if text is None else None, slm, reward_model])
    if text is None:
        file = RecordFile(source or STDIN, read)
        records: Iterable[Record] = file.announced(file.sound_records())
    else:
        records = [Record(text, fields={} if compression is None else {"compression": compression})]
    as_json = (format_name or (output and format_of(output))) == "jsonl"
    checker, loaded = Checker(slm, judge, choose_device(device), reward_model), Parser(find_parser(parser))
    count, grammatical = 0, 0
    with open_output(output) as sink:
        for batch in available_batches(records, BATCH_RECORDS):
            sentences = loaded.parse([record.text for record in batch], [record.tokens for record in batch])
            found = [_compression_of(record, read) for record in batch]
            outputs = [align(sentence, given) for sentence, (given, _) in zip(sentences, found, strict=True)]
            judgements = checker.judge(sentences, outputs, reparse(loaded, sentences, outputs))
            for record, (given, name), judgement in zip(batch, found, judgements, strict=True):
                own = {key: value for key, value in record.fields.items() if key != "compression" or name != key}
                result = {"text": record.text, "compression": given} | _as_json(judgement)
                sink.write(json_line(result, own) if as_json else _as_text(given, judgement))
                count, grammatical = count + 1, grammatical + (judgement.grammar >= 0.5)
    notice(f"{count:,} scored, {grammatical:,} likely grammatical")


def _compression_of(record: Record, read: ReadOptions) -> tuple[str, str | None]:
    """The text to judge and its field. An empty compression is one; a record with none is judged as it stands."""
    name = find_field(record.fields, read.reference_fields or ("rlc_compression", *REFERENCE_FIELDS))
    if name and isinstance(record.fields[name], str):
        return record.fields[name], name
    if record.labels and record.tokens:
        return " ".join(token for token, keep in zip(record.tokens, record.labels[0], strict=True) if keep), None
    return (record.references[0] if record.references else record.text), None


def _as_json(judgement: "Judgement") -> dict[str, Any]:
    scores = {name: getattr(judgement, name) for name in ("slm", "grammar", "meaning", "fluency", "seams", "judge")}
    errors = [
        {"class": e.kind, "span": e.span, "source_span": e.source_span, "detail": e.detail} for e in judgement.errors
    ]
    rounded = {name: round(value, 6) for name, value in scores.items() if value is not None}
    return rounded | {"is_deletion": judgement.is_deletion, "errors": errors}


def _as_text(compression: str, judgement: "Judgement") -> str:
    scores = f"grammar {judgement.grammar:.2f}  meaning {judgement.meaning:.2f}  slm {judgement.slm:.3f}"
    scores += f"  judge {judgement.judge:.2f}" if judgement.judge is not None else ""
    scores += f"  fluency {judgement.fluency:.2f}" if judgement.fluency is not None else ""
    remarks = [f"{error.kind} at {error.span[0]}: {error.detail}" for error in judgement.errors]
    remarks += [] if judgement.is_deletion else ["not a deletion of its source"]
    return printable("".join([f"{scores}  {' '.join(compression.split())}\n", *(f"    {each}\n" for each in remarks)]))
