from pathlib import Path

import click

from rl_compress.cli.options import FILE, parser_option, reading_options
from rl_compress.console import notice
from rl_compress.data.records import ReadOptions
from rl_compress.errors import RlcError


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--out", required=True, type=FILE, metavar="DIR", help="A new folder for the corpus.")
@click.option("--workers", type=click.IntRange(1), help="Parsing processes.  [default: one for each core]")
@parser_option
@reading_options(labels=True)
def prepare(files: tuple[Path, ...], out: Path, workers: int | None, parser: str | None, read: ReadOptions) -> None:
    """Read, align and parse FILES once, into a corpus that needs no spaCy. Run it again, and it resumes."""
    from rl_compress.data.prepare import load_corpus, save_corpus

    if out.exists() and (not out.is_dir() or any(not path.name.startswith("shard-") for path in out.iterdir())):
        raise RlcError(f"{out} already exists; choose another --out")
    corpus = load_corpus(files, parser, read, workers)
    save_corpus(corpus, out)
    notice(corpus.describe())
    click.echo(out)
