import json
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import repeat
from pathlib import Path

import click

from rl_compress.cli.options import FILE, hardware_options, parser_option, reading_options, table_format_option
from rl_compress.cli.output import check_output, open_output
from rl_compress.console import notice
from rl_compress.data.readers import read_records
from rl_compress.data.records import REFERENCE_FIELDS, ReadOptions, Record


@click.command()
@click.argument("files", nargs=-1, type=FILE, metavar="[FILE [OTHER_SPLIT]...]")
@click.option("--data", type=FILE, multiple=True, help="The same as FILE.")
@click.option("--clean", type=FILE, metavar="OUT.jsonl", help="Write FILE without flawed, repeated or shared pairs.")
@table_format_option
@reading_options(labels=True)
@parser_option
@hardware_options
def audit(
    files: tuple[Path, ...],
    data: tuple[Path, ...],
    clean: Path | None,
    format_name: str,
    read: ReadOptions,
    parser: str | None,
    device: str,
) -> None:
    """Profile the dataset in FILE, and count the sentences that it shares with each OTHER_SPLIT."""
    from rl_compress.data.prepare import load_corpus, load_parser
    from rl_compress.evaluation.audit import Audit, cleaned_record
    from rl_compress.evaluation.checker.checker import Checker
    from rl_compress.evaluation.report import json_or_tables
    from rl_compress.text.parser_install import find_parser
    from rl_compress.training.device import choose_device

    if not data + files:
        raise click.UsageError("name a file to audit")
    if clean and clean.suffix != ".jsonl":
        raise click.UsageError("the cleaned copy is JSON Lines, so its name must end in .jsonl")
    main, *others = data + files
    check_output(clean, [main, *others, *read.label_files])
    found = Audit(load_corpus([main], parser, read), {str(path): load_corpus([path], parser, read) for path in others})
    verdicts = found.cleaned(Checker(device=choose_device(device)), load_parser(find_parser(parser)))
    records: Iterable[Record] = read_records(main, read) if main.is_file() else repeat(Record("", tokens=()))
    replaced = {*REFERENCE_FIELDS, "labels", *(name.lower() for name in read.reference_fields)}
    with open_output(clean) if clean else nullcontext() as sink:
        for sound, example, record in zip(verdicts, found.corpus, records, strict=False):
            if sink and sound is not None:
                own = {name: value for name, value in record.fields.items() if name.lower() not in replaced}
                sink.write(
                    json.dumps(cleaned_record(example, sound, record.tokens is not None) | own, default=str) + "\n"
                )
    if clean:
        notice(f"Wrote {found.counts['cleaned']:,} of {len(found.corpus):,} records to {clean}")
    click.echo(json_or_tables(format_name, found.summary(), found.tables()), nl=False)
