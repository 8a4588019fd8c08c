"""A policy that `rlc export` wrote, on ONNX Runtime.

The graph's inputs are named after the arrays of `Batch` and `Windows`, with `ratios` and `style`. A tagger gives
`logits`, [sentences, tokens]. A chain gives `scores`, and perhaps `risks` and a parse, as `Batch.steps` reads them. The
rest is JSON in the file's metadata.
"""

import hashlib
import json
import math
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from rl_compress.data.batching import map_by_length
from rl_compress.data.numbering import Numbering
from rl_compress.decoding.calibration import Calibration
from rl_compress.decoding.scorer import Scorer
from rl_compress.decoding.steps import Steps
from rl_compress.errors import RlcError
from rl_compress.models.batch import Batch
from rl_compress.models.files import HEADER_KEY, check_version
from rl_compress.models.pieces import WordPieces
from rl_compress.text.punctuation import Punctuator
from rl_compress.text.sentence import Mask, Sentence

CHECKSUM_KEY, NO_CHECKSUM = "rl_compress_sha256", "0" * 64  # it is of the file with zeros in its own place
_SUREST = 1 - 1e-6


def open_session(graph: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    threads = os.environ.get("OMP_NUM_THREADS", "")
    options.intra_op_num_threads = int(threads) if threads.isdecimal() else 0
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Python needs the cores in between
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


def _opened(path: Path) -> tuple[Any, dict[str, Any]]:
    if not path.is_file():
        raise RlcError(f"no policy at {path}: no such file")
    stored = path.read_bytes()
    try:
        session = open_session(stored)
        metadata = session.get_modelmeta().custom_metadata_map
        header, digest = json.loads(metadata[HEADER_KEY]), metadata[CHECKSUM_KEY]
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise RlcError(f"{path} is damaged, or was not made by `rlc export` ({str(error)[:200]})") from error
    check_version(path, header["format_version"])
    if hashlib.sha256(stored.replace(digest.encode(), NO_CHECKSUM.encode())).hexdigest() != digest:
        raise RlcError(f"{path} is damaged: its checksum is wrong")
    return session, header


class ExportedPolicy(Scorer):
    def __init__(self, path: Path, int8: bool = False) -> None:
        if int8:
            raise RlcError("int8 is for BERT taggers and bert-chain, and not for their exports")
        self._session, self.header = _opened(path)
        header, self._threshold = self.header, self.header["threshold"]
        self._input_names = [each.name for each in self._session.get_inputs()]
        self._output_names = [each.name for each in self._session.get_outputs()]
        self.is_chain, self.has_confidence = "scores" in self._output_names, "risks" in self._output_names
        self.makes_parse = "arcs" in self._output_names
        self.styles, self.reads_parse = header["styles"], header["reads_parse"]
        self.cutoff = math.log(self._threshold / (1 - self._threshold))
        self._numbering = Numbering(**header["vocabulary"]) if "vocabulary" in header else None
        self._pieces = WordPieces(**header["pieces"]) if "pieces" in header else None

    def _style_number(self, style: str | None) -> int:
        return self.styles.index(style) if style else 0

    def _run(
        self, read: Callable[..., list[Any]], sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None
    ) -> list[Any]:
        """`read` takes a batch and its outputs by name, and gives a result for each sentence."""

        def run(rows: list[int]) -> list[Any]:
            batch = Batch([sentences[row] for row in rows], self._numbering)
            given = {"ratios": np.array([ratios[row] for row in rows], np.float32)}
            given["style"] = np.array([self._style_number(style)], np.int64)
            given |= self._pieces.windows(batch.sentences).arrays() if self._pieces else {}
            inputs = {name: given[name] if name in given else getattr(batch, name) for name in self._input_names}
            return read(batch, dict(zip(self._output_names, self._session.run(None, inputs), strict=True)))

        return map_by_length(run, [len(sentence) for sentence in sentences], *self.header["batch"])

    def steps(self, sentences: Sequence[Sentence], style: str | None) -> list[Steps]:
        def read(batch: Batch, outputs: dict[str, np.ndarray]) -> list[Steps]:
            return batch.steps(outputs, self.header["risk_curve"])

        return self._run(read, sentences, [0.0] * len(sentences), style)

    def calibration(self, style: str | None) -> Calibration:
        return Calibration(**self.header["calibrations"][self._style_number(style)])

    def logits(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[list[float]]:
        if self.is_chain:
            return list(map(_marginal_logits, sentences, self.steps(sentences, style)))
        rows = self._run(lambda _, outputs: outputs["logits"].tolist(), sentences, ratios, style)
        return [row[: len(sentence)] for row, sentence in zip(rows, sentences, strict=True)]

    def masks(self, sentences: Sequence[Sentence], ratios: Sequence[float], style: str | None) -> list[Mask]:
        masks: list[Mask] = [[logit >= self.cutoff for logit in row] for row in self.logits(sentences, ratios, style)]
        return [Punctuator(each)(mask) for each, mask in zip(sentences, masks, strict=True)] if self.is_chain else masks


def _marginal_logits(sentence: Sentence, steps: Steps) -> list[float]:
    chances = np.zeros(len(sentence))
    chances[steps.words] = steps.keep_chances()
    chances = chances.clip(1 - _SUREST, _SUREST)
    return np.log(chances / (1 - chances)).tolist()
