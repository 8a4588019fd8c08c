"""Policies by name: making, saving and loading them."""

import importlib
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any

import torch

from rl_compress.data.corpus import Corpus
from rl_compress.data.vocabulary import Vocabulary
from rl_compress.errors import RlcError
from rl_compress.models.files import FIRST_MODELS, find_model, is_bundled, model_fingerprint, warn_of_other_parser
from rl_compress.plugins import is_plugin, load_plugin
from rl_compress.policies.base import Policy, PolicySettings
from rl_compress.training.config import Config, validate
from rl_compress.training.device import CPU
from rl_compress.training.weights import load_grown, load_into

Assets = dict[str, Any]

DEFAULT_POLICY, DEFAULT_CHAIN, TREE_ILP = "birnn", "birnn-chain", "ilp"
_HISTORY = "networks.bert.history.BertHistoryTagger"
_NO_PARSE: dict[str, Any] = {"syntax_size": 0, "tree_features": False, "head_states": False}
# Name: the module and class, and the settings that make it this system. Modules are imported on use.
POLICIES: dict[str, tuple[str, dict[str, Any]]] = {
    "birnn": ("networks.birnn.BiRnn", {}),
    "birnn-chain": ("networks.chain.BiRnnChain", {}),
    "bert-chain": ("networks.bert.chain.BertChain", {}),
    "student": ("networks.birnn.BiRnn", _NO_PARSE),
    "student-chain": ("networks.chain.BiRnnChain", _NO_PARSE | {"ending_size": 16, "syntax_weight": 0.1}),
    "parsing-chain": (
        "networks.chain.BiRnnChain",
        _NO_PARSE | {"ending_size": 24, "syntax_weight": 0.3, "makes_parse": True},
    ),
    "bert": ("networks.bert.tagger.BertTagger", {}),
    "bert-uni": ("networks.bert.tagger.BertTagger", {}),
    "bert-bi": (_HISTORY, {"history": 1}),
    "bert-tri": (_HISTORY, {"history": 2}),
    "bert-bi-ss": (_HISTORY, {"history": 1, "scheduled_sampling": 1.0}),
    "bert-tri-ss": (_HISTORY, {"history": 2, "scheduled_sampling": 1.0}),
    "bert-bi-tf": (_HISTORY, {"history": 1, "gold_history": True}),
    "ilp": ("baselines.ilp.TreeIlp", {}),
    "seq2seq": ("baselines.seq2seq.Seq2Seq", {}),
    "lstm": ("baselines.filippova.FilippovaLstm", {}),
    "lstm-par-pres": ("baselines.filippova.FilippovaLstm", {"parent_word": True, "parent_label": True}),
    "wang": ("baselines.wang.WangBiLstm", {}),
    "wang-ilp": ("baselines.wang.WangBiLstm", {"ilp": True}),
    "slahan": ("baselines.slahan.SlahanTagger", {}),
}
_USUAL_RATIO_SHARE = 0.25
CHAINS = ("birnn-chain", "bert-chain", "student-chain", "parsing-chain")
# A chain is a BiRNN with more parts, and may gain or lose some, so it can start from any of these.
_GROWS_INTO = {*product(("birnn", *CHAINS[:2]), CHAINS[:2]), ("student", "student-chain")}
_GROWS_INTO |= {(name, name) for name in CHAINS}


@dataclass(frozen=True)
class NamedPolicy:
    """A policy with the facts that are saved beside its weights."""

    policy: Policy
    name: str
    parser: str
    judges: list[str] = field(default_factory=list)  # reward terms and evaluators that it was trained against
    fingerprint: str = ""

    def header(self) -> dict[str, Any]:
        return {
            "role": "policy",
            "policy": self.name,
            "network": self.policy.settings.model_dump(mode="json"),
            "assets": self.policy.assets,
            "parser": self.parser,
            "judges": self.judges,
        }


def policy_class(name: str) -> type[Policy]:
    if name in POLICIES:
        module, _, attribute = POLICIES[name][0].rpartition(".")
        return getattr(importlib.import_module(f"rl_compress.policies.{module}"), attribute)
    if not is_plugin(name):
        raise RlcError(f"unknown policy {name!r}; use {', '.join(POLICIES)}, or file.py:Name")
    plugin = load_plugin(name)
    if not (isinstance(plugin, type) and issubclass(plugin, Policy)):
        raise RlcError(f"{name} is not a subclass of rl_compress.policies.Policy")
    return plugin


def policy_settings(name: str, network: dict[str, Any]) -> PolicySettings:
    preset = POLICIES[name][1] if name in POLICIES else {}
    return validate(policy_class(name).Settings, preset | network, f"{name} network")


def new_policy(name: str, network: dict[str, Any], corpus: Corpus, assets: Assets | None = None) -> NamedPolicy:
    """Here and below, `assets` are those of a run that is resumed. Without them, they are collected from the corpus."""
    kind, settings = policy_class(name), policy_settings(name, network)
    policy = kind(settings, assets or kind.collect_assets(settings, corpus))
    policy.load_pretrained()
    return NamedPolicy(policy, name, corpus.parser)


def load_policy(
    run: str | Path, device: torch.device = CPU, trust_code: bool = False, changes: dict[str, Any] | None = None
) -> NamedPolicy:
    """`changes` replace saved settings, such as the threshold."""
    path, header = find_model(run, "policy")
    name = header["policy"]
    if is_plugin(name) and not trust_code:
        raise RlcError(f"{run} needs the code in {name}; pass --trust-code if you trust it")
    policy = policy_class(name)(policy_settings(name, header["network"] | (changes or {})), header["assets"])
    load_into(policy, path)
    return NamedPolicy(
        policy.to(device).eval(), name, header["parser"], header["judges"], model_fingerprint(path, header)
    )


def starting_policy(
    run: str | Path,
    asked: str | None,
    changes: dict[str, Any],
    corpus: Corpus,
    trust_code: bool,
    assets: Assets | None = None,
) -> NamedPolicy:
    """A saved policy, ready for more training on `corpus`. Asking for a plug-in by name is trusting it."""
    if run in FIRST_MODELS and is_bundled(run) and asked and _implementation(asked) == _implementation(DEFAULT_POLICY):
        run = FIRST_MODELS[str(run)]  # those are taggers
    saved = find_model(run, "policy")[1]["policy"]
    if (saved, asked or saved) in _GROWS_INTO:
        return _grown_into(asked or saved, load_policy(run), changes, corpus, assets)
    if asked and (_implementation(asked) != _implementation(saved) or {asked, saved} <= set(CHAINS)):
        raise RlcError(f"the policy is to be {asked}, but {run} holds a {saved} policy")
    preset = POLICIES[asked][1] if asked in POLICIES and asked != saved else {}
    named = load_policy(run, trust_code=trust_code or asked == saved, changes=preset | changes)
    warn_of_other_parser(named.parser, corpus.parser, f"the policy {run}")
    return replace(
        named, name=asked or saved, policy=_with_words_of(named.policy, corpus, assets), parser=corpus.parser
    )


def _grown_into(
    name: str, start: NamedPolicy, changes: dict[str, Any], corpus: Corpus, assets: Assets | None
) -> NamedPolicy:
    kind = policy_class(name)
    warn_of_other_parser(start.parser, corpus.parser, "the starting policy")
    inherited = {key: value for key, value in start.header()["network"].items() if key in kind.Settings.model_fields}
    styles = list(dict.fromkeys([*inherited.get("styles", []), *changes.get("styles", [])]))
    settings = policy_settings(name, inherited | changes | {"reads_ratio": False, "styles": styles})
    assets = assets or kind.collect_assets(settings, corpus)
    assets["vocabulary"] = start.policy.vocabulary.extended_by(Vocabulary(**assets["vocabulary"])).as_dict()
    policy = kind(settings, assets)
    load_grown(policy, policy.state_dict() | start.policy.state_dict())
    return replace(start, name=name, policy=policy, parser=corpus.parser)


def with_training_defaults(config: Config, policy: Policy) -> Config:
    defaults = policy.training_defaults.get(config.section, {})
    return config.model_copy(
        update={name: value for name, value in defaults.items() if name not in config.model_fields_set}
    )


def with_ratio_share(config: Config, named: NamedPolicy, is_resumed: bool) -> Config:
    """A tagger that follows a ratio would forget it without practice. One that cannot see it could only guess."""
    if getattr(named.policy.settings, "reads_ratio", False) and "ratio_share" not in config.model_fields_set:
        return config.model_copy(update={"ratio_share": 0.0 if is_resumed else _USUAL_RATIO_SHARE})
    if not getattr(config, "ratio_share", 0) or named.policy.reads_ratio or is_resumed:
        return config
    if named.name in CHAINS:  # its decoder meets any ratio, so a config that is written for taggers still serves
        return config.model_copy(update={"ratio_share": 0.0})
    remedy = "set network.reads_ratio=true from the start, or " * hasattr(named.policy.settings, "reads_ratio")
    raise RlcError(
        f"ratio_share is for a policy that sees the ratio, and this {named.name} does not; {remedy}set it to 0"
    )


def _implementation(name: str) -> str:
    return POLICIES[name][0] if name in POLICIES else name


def _with_words_of(policy: Policy, corpus: Corpus, assets: Assets | None) -> Policy:
    """The same policy, with rows for the corpus's new words."""
    if "vocabulary" not in policy.assets:
        return policy
    found = Vocabulary(**(assets or policy.collect_assets(policy.settings, corpus))["vocabulary"])
    assets = policy.assets | {"vocabulary": policy.vocabulary.extended_by(found).as_dict()}
    grown = type(policy)(policy.settings, assets)
    load_grown(grown, policy.state_dict())
    return grown
