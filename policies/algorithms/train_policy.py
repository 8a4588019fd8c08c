"""Setting up an RL run: its data, its evaluator and its warm start."""

from dataclasses import replace
from typing import Any

import torch

from rl_compress.console import notice
from rl_compress.data.corpus import Corpus
from rl_compress.envs.batched import BatchedCompressionEnv
from rl_compress.envs.judge_term import Acceptability
from rl_compress.envs.rewards import HF_PREFIX, JUDGE
from rl_compress.errors import RlcError
from rl_compress.lm.evaluator import Evaluator
from rl_compress.models.files import BUNDLED, MODEL_FILE, find_model, read_header, warn_of_other_parser
from rl_compress.policies.algorithms.chain_reinforcement import ChainReinforcement
from rl_compress.policies.algorithms.collecting import ReinforceConfig
from rl_compress.policies.algorithms.reinforcement import Reinforcement
from rl_compress.policies.algorithms.supervised import SupervisedConfig
from rl_compress.policies.algorithms.train_supervised import train_supervised
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.registry import (
    CHAINS,
    DEFAULT_CHAIN,
    DEFAULT_POLICY,
    NamedPolicy,
    new_policy,
    policy_settings,
    starting_policy,
    with_ratio_share,
    with_training_defaults,
)
from rl_compress.training.config import changed_section, validate
from rl_compress.training.datasets import load_datasets, with_default_data
from rl_compress.training.device import Processes
from rl_compress.training.loop import train
from rl_compress.training.run import WARM_START, Run, RunOptions, read_info, resumed_header, runs_newest_first

RANDOM_WEIGHTS = "random"
_SHARED_WITH_WARM_START = set("data dev read parser filter max_records max_sentences dev_sentences seed".split())
_STEPS_OF_A_REAL_EVALUATOR = 1000


def train_policy(config: ReinforceConfig, options: RunOptions, supervised: dict[str, Any]) -> None:
    """`supervised` is the config's section of that name. It trains the warm start where `init` names none."""
    processes = Processes(options.device)
    config = with_default_data(config)
    if config.init == RANDOM_WEIGHTS:
        config = config.model_copy(update={"policy": config.policy or supervised.get("policy") or DEFAULT_CHAIN})
    evaluator = None
    if config.needs_evaluator:
        config = config.model_copy(update={"slm": config.slm or _default_evaluator(config)})
        assert config.slm
        evaluator = Evaluator.load(config.slm, processes.device)
        notice(f"Evaluator: {config.slm}")
    env = BatchedCompressionEnv(config, evaluator, processes.device)
    if options.resume and "max_records" not in supervised and (options.out / WARM_START).exists():
        supervised = {"policy": DEFAULT_POLICY} | supervised  # stored by a release whose warm start was a tagger
    warm_start = None if config.init else _warm_start_config(config, supervised)

    corpus, dev = load_datasets(config)
    if evaluator:
        warn_of_other_parser(evaluator.parser, corpus.parser, f"the evaluator {config.slm}")
    if "f1" in config.term_names and not corpus.deletion_counts.any():
        raise RlcError("the reward f1 needs references, and the data has none")
    if config.select_by == "f1" and not dev.reference_counts.any():
        raise RlcError("select_by=f1 needs references, and the held-out data has none")
    if warm_start:
        _train_warm_start(warm_start, config, options, processes)
    named = _starting_point(config, corpus, options)
    named.policy.to(processes.device)
    config = with_training_defaults(config, named.policy)
    config = with_ratio_share(config, named, options.resume)

    judges = [name for name in config.term_names if name.startswith(HF_PREFIX) or name in ("structure", "meaning")]
    judges += [evaluator.fingerprint] if evaluator else []
    inputs = {"dev data": dev.fingerprint, "starting policy": named.fingerprint}
    if isinstance(term := env.terms.get(JUDGE), Acceptability):
        inputs["judge"] = term.judge.fingerprint
        judges.append(term.judge.fingerprint)
    named = replace(named, judges=sorted({*named.judges, *judges}))
    inputs["evaluator"] = evaluator.fingerprint if evaluator else ""
    if config.style and not isinstance(named.policy, BiRnnChain):
        raise RlcError(f"this model has no style {config.style}: it has no styles")
    kind = ChainReinforcement if isinstance(named.policy, BiRnnChain) else Reinforcement
    train(kind(named, env, dev, config), corpus, config, options, processes, inputs)


def _default_evaluator(config: ReinforceConfig) -> str:
    """The newest of the right kind under runs/, unless the bundled one would be the better judge."""
    wants_syntax = "lm" not in config.term_names
    for run in runs_newest_first("lm"):
        if not (run / MODEL_FILE).exists() or read_header(run / MODEL_FILE)["network"]["syntax"] != wants_syntax:
            continue
        info = read_info(run)
        steps, is_adapted = info.get("step", 0), "starting evaluator" in info.get("fingerprints", {})
        if steps >= _STEPS_OF_A_REAL_EVALUATOR or is_adapted or not wants_syntax:
            notice(f"No --slm: using the newest evaluator under runs/, which was trained for {steps:,} steps")
            return str(run)
        notice(f"No --slm: passing over {run}, which was trained for only {steps:,} steps; --slm {run} would use it")
    return BUNDLED


def _warm_start_config(config: ReinforceConfig, supervised: dict[str, Any]) -> SupervisedConfig:
    changes = config.model_dump(include=_SHARED_WITH_WARM_START) | {"network": config.network}
    policy = config.policy or supervised.get("policy") or DEFAULT_CHAIN
    warm_start = validate(SupervisedConfig, changed_section(supervised, changes | {"policy": policy}), "supervised")
    policy_settings(policy, warm_start.network)
    return warm_start


def _train_warm_start(
    warm_start: SupervisedConfig, config: ReinforceConfig, options: RunOptions, processes: Processes
) -> None:
    folder = options.out / WARM_START
    if read_info(folder).get("finished"):
        return
    notice(f"Warm start: no --init, so training {warm_start.policy} in {folder} first")
    if processes.is_writer:
        with Run.locked(options.out) as run:  # so that --resume finds both configs, wherever this stops
            run.write_config(config, warm_start, complete=False)
    train_supervised(warm_start, replace(options, out=folder))


def _network(config: ReinforceConfig, policy: str | None) -> dict[str, Any]:
    """With a judge at hand, a chain policy learns a confidence too."""
    return config.network | ({"confidence": True} if policy in CHAINS and JUDGE in config.term_names else {})


def _starting_point(config: ReinforceConfig, corpus: Corpus, options: RunOptions) -> NamedPolicy:
    torch.manual_seed(config.seed)
    assets = resumed_header(options).get("assets")
    if config.init == RANDOM_WEIGHTS:
        notice("Warm start: none, random weights")
        named = new_policy(config.policy or DEFAULT_CHAIN, _network(config, config.policy), corpus, assets)
        if getattr(named.policy.settings, "makes_parse", False):
            raise RlcError("only supervised training teaches a policy its parse; leave out --init random")
    else:
        run = config.init or options.out / WARM_START
        notice(f"Warm start: {run}")
        network = _network(config, config.policy or find_model(run, "policy")[1]["policy"])
        named = starting_policy(run, config.policy, network, corpus, options.trust_code or not config.init, assets)
    if not named.policy.can_sample or named.policy.is_oracle:
        raise RlcError(f"RL cannot train {named.name}: it does not sample its own keep-or-delete decisions")
    return named
