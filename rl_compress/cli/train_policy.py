from typing import Any

import click

from rl_compress.cli.training import training, training_options


@click.command("train-policy")
@click.option(
    "--reward",
    metavar="TERM[+TERM]",
    help="slm, judge, lm, syntax, structure, meaning, f1, ratio, hf:NAME or file.py:Name.  [default: slm]",
)
@click.option("--algorithm", type=click.Choice(["reinforce", "grpo", "best-of-k"]), help="[default: reinforce]")
@click.option("--policy", metavar="NAME", help="A built-in policy, or file.py:Name.  [default: birnn-chain]")
@click.option(
    "--slm", metavar="RUN", help="The evaluator.  [default: the newest well-trained one in runs/, or bundled]"
)
@click.option("--reward-model", metavar="RUN", help="The judge, for the term `judge`.  [default: bundled]")
@click.option("--style", metavar="NAME", help="The style to train; the others are held.  [default: the first]")
@training_options
def train_policy(**arguments: Any) -> None:
    """Train a policy by reinforcement learning.

    Without --init, a warm start is trained first: on the references if the data has any, else on the labels of
    the dependency-tree ILP. `--init random` goes without.
    """
    from rl_compress.policies.algorithms import train_policy as trainer
    from rl_compress.policies.algorithms.collecting import ReinforceConfig

    with training(ReinforceConfig, "policy", **arguments) as job:
        trainer.train_policy(job.config, job.options, job.sections.get("supervised", {}))
