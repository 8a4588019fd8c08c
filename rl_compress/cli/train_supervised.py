from typing import Any

import click

from rl_compress.cli.training import training, training_options


@click.command("train-supervised")
@click.option("--policy", metavar="NAME", help="A built-in policy, or file.py:Name.  [default: birnn]")
@click.option("--teacher", metavar="ilp|RUN", help="Learn this teacher's labels, and not the references.")
@training_options
def train_supervised(**arguments: Any) -> None:
    """Train a policy on references, or on a teacher's labels.

    Given several --reference-field options, a chain policy learns a style from each, under the field's name.
    """
    from rl_compress.policies.algorithms import supervised
    from rl_compress.policies.algorithms import train_supervised as trainer

    labels = "teacher" if arguments["teacher"] else None
    with training(supervised.SupervisedConfig, "supervised", labels=labels, **arguments) as job:
        trainer.train_supervised(job.config, job.options)
