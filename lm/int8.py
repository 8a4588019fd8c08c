"""A pretrained encoder at 8 bits, on ONNX Runtime."""

import logging
from pathlib import Path

import torch
from torch import Tensor

from rl_compress.console import notice
from rl_compress.errors import RlcError
from rl_compress.files import atomic_path, cache_dir
from rl_compress.lm.onnx_graph import onnx_graph, sample_sentences
from rl_compress.lm.word_encoder import WordEncoder
from rl_compress.models.exported import open_session


def quantize_encoder(policy: object) -> None:
    """Activations are scaled batch by batch, so a borderline decision may depend on its neighbours in the batch."""
    encoder = getattr(policy, "word_encoder", None)
    if not isinstance(encoder, WordEncoder) or getattr(policy, "device", None) != torch.device("cpu"):
        raise RlcError("int8 is for BERT taggers and bert-chain, on the CPU")
    path = cache_dir() / "int8" / f"{encoder.digest()}.onnx"
    if not path.exists():
        notice("Quantising the encoder, once")
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_path(path) as partial:
            _write_quantized(encoder, partial)
    try:
        session = open_session(path.read_bytes())
    except Exception as error:  # ONNX Runtime's errors share no other base
        raise RlcError(f"cannot use the cached encoder in {path} ({str(error)[:200]}); it is safe to delete") from error

    def piece_states(pieces: Tensor, attended: Tensor) -> Tensor:
        return torch.from_numpy(session.run(None, {"pieces": pieces.numpy(), "attended": attended.numpy()})[0])

    encoder.piece_states = piece_states  # type: ignore[method-assign]


def _write_quantized(encoder: WordEncoder, path: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    sample = encoder.piece_tensors(sample_sentences())
    del sample["first_pieces"]
    model = onnx_graph(lambda inputs: {"states": encoder.piece_states(**inputs)}, [encoder.network], sample)
    model.graph.ClearField("value_info")  # the quantiser infers the shapes again
    logging.disable(logging.WARNING)
    try:
        # Without VNNI, x86 overflows on 8-bit times 8-bit, so the weights give up a bit.
        quantize_dynamic(model, path, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
    finally:
        logging.disable(logging.NOTSET)
