"""From a function of named tensors to an ONNX graph that takes batches of any size."""

import logging
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from rl_compress.errors import RlcError
from rl_compress.text.sentence import Sentence
from rl_compress.text.splitter import Splitter

Graph = Callable[[dict[str, Tensor]], dict[str, Tensor]]

_WORTH_HALVING = 10_000  # values


def sample_sentences() -> list[Sentence]:
    """Their counts of sentences, tokens and words all differ, so that the exporter takes no two sizes for one."""
    return Splitter().parse(["Yes, the very old bridge, sadly, will close next year for good.", "It will.", "Go now."])


class _Traced(nn.Module):
    def __init__(self, graph: Graph, parts: Sequence[nn.Module], names: Sequence[str]) -> None:
        super().__init__()
        self.graph, self.parts, self.names = graph, nn.ModuleList(parts), names

    def forward(self, inputs: list[Tensor]) -> list[Tensor]:
        return list(self.graph(dict(zip(self.names, inputs, strict=True))).values())


@torch.no_grad()
def onnx_graph(graph: Graph, parts: Sequence[nn.Module], sample: dict[str, Tensor]) -> Any:
    """`parts` hold the weights that `graph` uses. The inputs are what `sample` holds after one call."""
    outputs = list(graph(sample))
    names = [name for name in sample if name != "encoder_states"]
    inputs = [sample[name] for name in names]
    shapes = [{axis: torch.export.Dim.AUTO for axis, size in enumerate(each.shape) if size > 1} for each in inputs]
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Traced(graph, parts, names).eval(),
                (inputs,),
                input_names=names,
                output_names=outputs,
                dynamic_shapes=(shapes,),
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise RlcError(f"torch cannot export this network: {str(error.__cause__ or error)[:200]}") from error
    assert program
    model = program.model_proto
    whole = model.graph
    for each in (whole, *whole.node, *whole.input, *whole.output, *whole.value_info, *whole.initializer):
        each.ClearField("metadata_props")  # stack traces, with this machine's paths
    return model


def store_halves_as_halves(graph: Any) -> None:
    """Weights that were saved at half precision lose nothing by it. ONNX Runtime widens them once, on loading."""
    from onnx import TensorProto, helper, numpy_helper

    for weight in graph.initializer:
        name, values = weight.name, numpy_helper.to_array(weight)
        is_large = weight.data_type == TensorProto.FLOAT and values.size >= _WORTH_HALVING
        if is_large and np.array_equal(values, halves := values.astype(np.float16)):
            weight.CopyFrom(numpy_helper.from_array(halves, f"{name}.half"))
            graph.node.insert(0, helper.make_node("Cast", [weight.name], [name], to=TensorProto.FLOAT))
