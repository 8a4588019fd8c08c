"""Setting up a supervised run: its data, its labels and its starting point."""

import torch

from rl_compress.console import notice
from rl_compress.errors import RlcError
from rl_compress.models.files import find_model
from rl_compress.policies.algorithms.chain_supervised import ChainImitation
from rl_compress.policies.algorithms.supervised import Imitation, SupervisedConfig
from rl_compress.policies.base import Policy
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.registry import (
    CHAINS,
    DEFAULT_POLICY,
    TREE_ILP,
    load_policy,
    new_policy,
    policy_settings,
    starting_policy,
    with_ratio_share,
    with_training_defaults,
)
from rl_compress.training.datasets import keep_only, load_datasets, with_default_data
from rl_compress.training.device import Processes
from rl_compress.training.loop import train
from rl_compress.training.run import RunOptions, resumed_header


def train_supervised(config: SupervisedConfig, options: RunOptions) -> None:
    processes = Processes(options.device)
    if not config.init:  # a mistyped setting should not wait for the parser
        policy_settings(config.policy or DEFAULT_POLICY, config.network)
    config = with_default_data(config)
    corpus, dev = load_datasets(config)
    inputs = {"dev data": dev.fingerprint}
    has_references = bool(corpus.reference_counts.any())
    if config.labels == "references" and not has_references:
        raise RlcError("the data has no references; name their field with --reference-field, or set labels=teacher")

    teacher = None
    if config.policy == TREE_ILP:
        notice("Labels: none; the tree ILP is fitted to the text alone")
    elif config.labels in ("teacher", "mixed") or not has_references:
        if config.teacher == TREE_ILP:
            teacher = new_policy(TREE_ILP, config.teacher_network, corpus)
        else:
            teacher = load_policy(config.teacher, processes.device, options.trust_code, config.teacher_network)
        inputs["teacher"] = teacher.fingerprint
        notice(
            f"Labels: from the teacher {config.teacher}" + ", where there is no reference" * (config.labels == "mixed")
        )
    else:
        corpus = keep_only(corpus, corpus.deletion_counts > 0, "have no reference that is a deletion of their text")
        notice("Labels: the data's references")

    torch.manual_seed(config.seed)
    config = _with_styles(config, teacher.policy if teacher else None)
    assets = resumed_header(options).get("assets")
    if config.init:
        named = starting_policy(config.init, config.policy, config.network, corpus, options.trust_code, assets)
        inputs["starting policy"] = named.fingerprint
    else:
        named = new_policy(config.policy or DEFAULT_POLICY, config.network, corpus, assets)
    config = with_ratio_share(with_training_defaults(config, named.policy), named, options.resume)
    config = config.model_copy(update={"policy": named.name, "network": named.header()["network"]})
    kind = ChainImitation if isinstance(named.policy, BiRnnChain) else Imitation
    task = kind(named, teacher.policy if teacher else None, dev, config)
    train(task, corpus, config, options, processes, inputs)


def _with_styles(config: SupervisedConfig, teacher: Policy | None) -> SupervisedConfig:
    """A chain policy learns its teacher's styles, or one from each reference field where several are named."""
    name = config.policy or (find_model(config.init, "policy")[1]["policy"] if config.init else DEFAULT_POLICY)
    fields = list(config.read.reference_fields)
    styles = getattr(teacher.settings, "styles", []) if teacher else fields * (len(fields) > 1)
    if name not in CHAINS or not styles:
        return config
    notice(f"Styles: {', '.join(styles)}")
    return config.model_copy(update={"network": {"styles": styles} | config.network})
