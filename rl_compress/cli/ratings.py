from pathlib import Path
from typing import Any

import click

from rl_compress.cli.judging import benchmark_options, named_systems, open_benchmark
from rl_compress.cli.options import FILE, table_format_option
from rl_compress.cli.output import check_output, open_output
from rl_compress.console import notice
from rl_compress.errors import RlcError


@click.group()
def ratings() -> None:
    """Blind rating sheets, for people to fill in."""


@ratings.command("export")
@click.argument("arguments", nargs=-1, required=True, metavar="SYSTEM...")
@click.option("--out", required=True, type=FILE, metavar="SHEET.csv", help="The key is written beside it.")
@click.option("--kind", type=click.Choice(["scales", "marks", "errors"]), default="scales", show_default=True)
@click.option("--sentences", type=click.IntRange(1), default=100, show_default=True, help="Drawn at random.")
@click.option("--seed", type=int, default=0, show_default=True)
@benchmark_options
def export_ratings(arguments: tuple[str, ...], out: Path, kind: str, sentences: int, seed: int, **options: Any) -> None:
    """Write a shuffled sheet that does not say which SYSTEM wrote what. Give each rater a copy, and keep the key."""
    from rl_compress.evaluation.comparison import compare_systems
    from rl_compress.evaluation.rating_sheets import export_sheet
    from rl_compress.evaluation.report import json_text

    key_path = out.with_suffix(".key.json")
    check_output(out, [])
    for path in (out, key_path):
        if path.exists():
            raise RlcError(f"{path} already exists, and may hold people's work; choose another --out")
    benchmark, decoding = open_benchmark(**options)
    sheet, key = export_sheet(compare_systems(benchmark, named_systems(arguments), decoding), kind, sentences, seed)
    for path, text in ((key_path, json_text(key)), (out, sheet)):
        with open_output(path) as file:
            file.write(text)
    notice(f"Wrote {len(key['items']):,} items to {out}. Keep {key_path} from the raters.")


@ratings.command("import")
@click.argument("sheets", nargs=-1, required=True, type=FILE, metavar="SHEET...")
@click.option("--key", "key_path", required=True, type=FILE, help="The key written by the export.")
@table_format_option
@click.option("--encoding", default="utf-8", show_default=True, help="Of the sheets.")
def import_ratings(sheets: tuple[Path, ...], key_path: Path, format_name: str, encoding: str) -> None:
    """Means, agreement, significance and correlations, from one filled SHEET for each rater."""
    from rl_compress.evaluation.rating_analysis import analyse, rating_tables
    from rl_compress.evaluation.rating_sheets import read_key, read_sheet
    from rl_compress.evaluation.report import json_or_tables

    if len({path.resolve() for path in sheets}) < len(sheets):
        raise RlcError("a sheet is named twice, which would count its rater twice")
    key = read_key(key_path)
    analysis = analyse([read_sheet(path, key, encoding) for path in sheets], key)
    click.echo(json_or_tables(format_name, analysis, rating_tables(analysis)), nl=False)
