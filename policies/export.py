"""Writing a policy as ONNX. `models/exported.py` describes the file."""

import hashlib
import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rl_compress.errors import RlcError
from rl_compress.files import atomic_path
from rl_compress.lm.onnx_graph import onnx_graph, sample_sentences, store_halves_as_halves
from rl_compress.models.batch import Batch
from rl_compress.models.exported import CHECKSUM_KEY, NO_CHECKSUM
from rl_compress.models.files import FORMAT_VERSION, HEADER_KEY
from rl_compress.policies.base import Policy
from rl_compress.policies.inputs import Inputs
from rl_compress.policies.networks.chain import BiRnnChain
from rl_compress.policies.registry import POLICIES, NamedPolicy


def export_policy(named: NamedPolicy, target: Path) -> None:
    policy = named.policy
    if type(policy).graph is Policy.graph or named.name not in POLICIES:
        raise RlcError(f"a {named.name} policy cannot be exported; birnn, student, bert-uni and the chains can")
    if torch.__version__ < "2.13" and any(isinstance(module, torch.nn.RNNBase) for module in policy.modules()):
        raise RlcError("exporting a recurrent policy needs torch 2.13 or later; older ones fix its sentences' length")
    encoder = getattr(policy, "word_encoder", None)

    def graph(inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        if encoder:
            inputs["encoder_states"] = encoder.word_states(inputs)
        return policy.graph(inputs)

    sentences = sample_sentences()
    given = {"ratios": torch.zeros(len(sentences)), "style": torch.zeros(1, dtype=torch.long)}
    given |= encoder.piece_tensors(sentences) if encoder else {}
    sample = Inputs(Batch(sentences, getattr(policy, "vocabulary", None)), policy.device, **given)
    model = onnx_graph(graph, [policy, *([encoder.network] if encoder else [])], sample)
    store_halves_as_halves(model.graph)
    model.metadata_props.add(key=HEADER_KEY, value=json.dumps(_header(named)))
    model.metadata_props.add(key=CHECKSUM_KEY, value=NO_CHECKSUM)
    before, _, after = (stored := model.SerializeToString()).rpartition(NO_CHECKSUM.encode())
    with atomic_path(target) as partial:
        partial.write_bytes(before + hashlib.sha256(stored).hexdigest().encode() + after)


def _header(named: NamedPolicy) -> dict[str, Any]:
    policy = named.policy
    header = {"format_version": FORMAT_VERSION, "origin": named.fingerprint, "parser": named.parser}
    header |= {"judges": named.judges, "threshold": policy.settings.threshold, "reads_parse": policy.reads_parse}
    header |= {"batch": policy.cpu_batch, "styles": getattr(policy.settings, "styles", [])}
    if "vocabulary" in policy.assets:
        header["vocabulary"] = policy.assets["vocabulary"]
    if encoder := getattr(policy, "word_encoder", None):
        header["pieces"] = encoder.piece_settings
    if isinstance(policy, BiRnnChain):
        calibrations = [asdict(policy.in_style(name).calibration) for name in policy.settings.styles or [None]]
        header |= {"calibrations": calibrations, "risk_curve": policy.risk_curve.tolist()}
    return header
