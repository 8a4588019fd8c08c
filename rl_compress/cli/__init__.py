"""The `rlc` command. Modules here import torch and spaCy only inside a command, so that `--help` answers at once."""

import sys
from typing import Any

import click

from rl_compress import __version__
from rl_compress.cli import (
    audit,
    compare,
    compress,
    evaluate,
    export,
    fetch,
    prepare,
    pretrain_slm,
    ratings,
    score,
    train_judge,
    train_policy,
    train_supervised,
)
from rl_compress.console import discard, printable
from rl_compress.errors import RlcError
from rl_compress.startup import collect_garbage_rarely


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            result = super().invoke(ctx)
            sys.stdout.flush()
            return result
        except RlcError as error:
            raise click.ClickException(printable(str(error))) from error
        except BrokenPipeError:  # the reader has what it wanted
            discard(sys.stdout)
            ctx.exit(0)
        except OSError as error:
            cause = error.strerror or str(error)
            raise click.ClickException(f"{error.filename}: {cause}" if error.filename else cause) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[
        compress.compress,
        fetch.fetch,
        prepare.prepare,
        pretrain_slm.pretrain_slm,
        train_supervised.train_supervised,
        train_judge.train_judge,
        train_policy.train_policy,
        export.export,
        score.score,
        evaluate.evaluate,
        compare.compare,
        audit.audit,
        ratings.ratings,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, prog_name="rl-compress")
def rlc() -> None:
    """Shorten sentences by deleting words; train and compare the compressors that do it."""


def main() -> None:
    collect_garbage_rarely()
    sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")  # type: ignore[union-attr]
    rlc(prog_name="rlc")
