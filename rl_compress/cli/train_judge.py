from typing import Any

import click

from rl_compress.cli.training import training, training_options


@click.command("train-judge")
@training_options
def train_judge(**arguments: Any) -> None:
    """Train a judge of compressions, for --reward-model.

    The data is filled rating sheets, or records with a text, a compression, and the marks grammatical, faithful and
    informative. For a few hundred judgements, start from the bundled judge with `--init bundled`.
    """
    from rl_compress.lm import train_judge as trainer

    with training(trainer.JudgeConfig, "judge", **arguments) as job:
        trainer.train_judge(job.config, job.options)
