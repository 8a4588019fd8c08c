import click

from rl_compress.console import notice


@click.group()
def fetch() -> None:
    """Download into the user's cache (RLC_CACHE moves it)."""


@fetch.command()
@click.option("--mirror", metavar="URL", help="A folder that holds the same files.")
def google(mirror: str | None) -> None:
    """The Google sentence-compression pairs. Training commands then use them by default."""
    from rl_compress.data.google_fetch import OFFICIAL_URL, fetch_google

    folder = fetch_google(mirror or OFFICIAL_URL)
    notice("Verified. The evaluation file is split into test.jsonl and dev.jsonl in:")
    click.echo(folder)


@fetch.command()
@click.argument("name", default="en_core_web_sm")
def parser(name: str) -> None:
    """A spaCy model, unless it is already installed."""
    from rl_compress.text.parser import Parser
    from rl_compress.text.parser_install import find_parser

    Parser(folder := find_parser(name))  # which refuses a damaged one
    click.echo(folder)
