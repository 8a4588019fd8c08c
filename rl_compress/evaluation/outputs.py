"""Getting a system's outputs for a dataset, from a run, a named baseline or a file of predictions."""

import json
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import torch

from rl_compress.data.corpus import Corpus, Example
from rl_compress.data.readers import RecordFile
from rl_compress.data.records import REFERENCE_FIELDS, ReadOptions
from rl_compress.decoding.request import Request
from rl_compress.decoding.system import System
from rl_compress.errors import RlcError
from rl_compress.lm.int8 import quantize_encoder
from rl_compress.models.exported import ExportedPolicy
from rl_compress.models.files import is_bundled, is_export, is_on_hub, warn_of_other_parser
from rl_compress.policies.baselines.simple import first_words, keep_all
from rl_compress.policies.predict import held_out_masks, policy_system
from rl_compress.policies.registry import TREE_ILP, load_policy, new_policy
from rl_compress.text.align import Aligned, align
from rl_compress.text.rebuild import rebuild
from rl_compress.text.sentence import Mask
from rl_compress.training.device import CPU

KEEP_ALL, FIRST_WORDS, REFERENCES = "keep-all", "first-n", "references"
BASELINES = (KEEP_ALL, FIRST_WORDS, TREE_ILP, REFERENCES)
RESULT_SUFFIX = ".result.json"
_DEFAULT_RATIO = 0.4


@dataclass(frozen=True)
class Decoding:
    request: Request = field(default_factory=Request)
    decoder: str | None = None
    device: torch.device = CPU
    trust_code: bool = False
    encoding: str = "utf-8"
    int8: bool = False


@dataclass(frozen=True)
class SystemOutputs:
    outputs: Sequence[Aligned]
    decoder: str | None = None  # None where it is not ours
    is_oracle: bool = False
    judges: Sequence[str] = ()
    run: Path | None = None
    sentences_per_second: float | None = None  # parsing not included


def is_run(name: str) -> bool:
    return (
        Path(name).is_dir() or name.endswith(".safetensors") or is_export(name) or is_bundled(name) or is_on_hub(name)
    )


def system_outputs(name: str, corpus: Corpus, examples: Sequence[Example], decoding: Decoding) -> SystemOutputs:
    if name in BASELINES and not Path(name).is_file():
        return SystemOutputs(_aligned(examples, _baseline_masks(name, corpus, examples, decoding.request)))
    if is_run(name):
        return run_outputs(name, corpus, examples, decoding)
    if not Path(name).exists():
        raise RlcError(f"{name} is not a run, a file of predictions, or one of the baselines {', '.join(BASELINES)}")
    return prediction_outputs(Path(name), examples, decoding.encoding)


def _aligned(examples: Sequence[Example], masks: Sequence[Mask]) -> list[Aligned]:
    return [Aligned(rebuild(example.sentence, mask).text, mask) for example, mask in zip(examples, masks, strict=True)]


def _baseline_masks(name: str, corpus: Corpus, examples: Sequence[Example], request: Request) -> list[Mask]:
    sentences = [example.sentence for example in examples]
    if name == REFERENCES:
        if not all(example.references for example in examples):
            raise RlcError("the system `references` needs a reference for every sentence")
        return [example.references[0].mask for example in examples]
    if name == TREE_ILP:
        system = policy_system(new_policy(TREE_ILP, {}, corpus).policy, "threshold" if request.is_free else "tree")
        return system(sentences, request)
    if name == KEEP_ALL:
        return keep_all(sentences, request)
    if request.is_free:
        ratios = [sum(reference.mask) / len(each.sentence) for each in examples for reference in each.references]
        request = Request(fmean(ratios or [0]) or _DEFAULT_RATIO)
    return first_words(sentences, request)


def run_outputs(run: str, corpus: Corpus, examples: Sequence[Example], decoding: Decoding) -> SystemOutputs:
    oracle = None
    if is_export(run):
        exported = ExportedPolicy(Path(run), decoding.int8)
        system, parser, judges = (
            System(exported, decoding.decoder),
            exported.header["parser"],
            exported.header["judges"],
        )
    else:
        named = load_policy(run, decoding.device, decoding.trust_code)
        if decoding.int8:
            quantize_encoder(named.policy)
        oracle, parser, judges = named.policy if named.policy.is_oracle else None, named.parser, named.judges
        system = policy_system(named.policy, "threshold" if oracle else decoding.decoder)
    if system.needs_parse:
        warn_of_other_parser(parser, corpus.parser, f"the policy {run}")
    started = time.perf_counter()
    sentences = [example.sentence for example in examples]
    masks = held_out_masks(oracle, examples) if oracle else system(sentences, decoding.request)
    speed = len(examples) / (time.perf_counter() - started)
    return SystemOutputs(_aligned(examples, masks), system.decoder, bool(oracle), judges, Path(run), speed)


def prediction_outputs(path: Path, examples: Sequence[Example], encoding: str = "utf-8") -> SystemOutputs:
    """One output a line, the output of `rlc compress`, or a stored result."""
    if path.name.endswith(RESULT_SUFFIX):
        return _stored_outputs(path, examples)
    texts = _predictions(path, encoding)
    if len(texts) != len(examples):
        filled = [text for text in texts if text.strip()]  # datasets skip blank lines, and `compress` passes them on
        if len(filled) != len(examples):
            raise RlcError(f"{path} has {len(texts):,} predictions, but the data has {len(examples):,} sentences")
        texts = filled
    return SystemOutputs([align(example.sentence, text) for example, text in zip(examples, texts, strict=True)])


def _predictions(path: Path, encoding: str) -> list[str]:
    names = ("rlc_compression", "prediction", "output", *REFERENCE_FIELDS)
    file = RecordFile(path, ReadOptions(encoding=encoding, read_references=False), text_fields=(*names, "text"))
    return [record.text for record in file.sound_records()]


def stored_result(outputs: SystemOutputs) -> dict[str, Any]:
    """Masks as hexadecimal bits behind a leading 1, and none of the dataset's text."""
    masks = [format(int("1" + "".join("01"[keep] for keep in output.mask), 2), "x") for output in outputs.outputs]
    facts = {"decoder": outputs.decoder, "oracle": outputs.is_oracle, "judges": outputs.judges}
    return facts | {"sentences_per_second": round(outputs.sentences_per_second or 0), "masks": " ".join(masks)}


def _stored_outputs(path: Path, examples: Sequence[Example]) -> SystemOutputs:
    try:
        stored = json.loads(path.read_bytes())
        masks = [[bit == "1" for bit in format(int(mask, 16), "b")[1:]] for mask in stored["masks"].split()]
        facts = stored["decoder"], stored["oracle"], stored["judges"], None, stored["sentences_per_second"]
    except (ValueError, KeyError, TypeError) as error:
        raise RlcError(f"{path} is not a stored result ({error})") from error
    if list(map(len, masks)) != [len(example.sentence) for example in examples]:
        raise RlcError(
            f"{path} holds masks for {len(masks):,} other sentences or tokens; the data has {len(examples):,}"
        )
    return SystemOutputs(_aligned(examples, masks), *facts)
