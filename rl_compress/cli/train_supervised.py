from typing import Any

import click

from rl_compress.cli.training import training, training_options


@click.command("train-supervised")
@click.option("--policy", metavar="NAME", help="A built-in policy, or file.py:Name.  [default: birnn]")
@click.option("--teacher", metavar="ilp|RUN", help="Learn this teacher's labels, and not the references.")
@training_options
def train_supervised(**arguments: Any) -> None:
    """Train a policy on references, or on a teacher's labels."""
    from rl_compress.policies.algorithms import supervised

    labels = "teacher" if arguments["teacher"] else None
    with training(supervised.SupervisedConfig, "supervised", labels=labels, **arguments) as job:
        supervised.train_supervised(job.config, job.options)
