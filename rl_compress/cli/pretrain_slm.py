from typing import Any

import click

from rl_compress.cli.training import training, training_options


@click.command("pretrain-slm")
@training_options
def pretrain_slm(**arguments: Any) -> None:
    """Train the evaluator, a syntax-aware language model."""
    from rl_compress.lm.pretrain import PretrainConfig, pretrain

    with training(PretrainConfig, "slm", **arguments) as job:
        pretrain(job.config, job.options)
