"""A small builder of ONNX graphs."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

ONNX_RUNTIME_DOMAIN = "com.microsoft"


class Graph:
    """Nodes are added in order. A value is the name of a node's output, or an array (a constant)."""

    INPUT = "input"

    def __init__(self, input_shape: Sequence[int | str]) -> None:
        self._input_shape = input_shape
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        name = f"{operator}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [name], name, **attributes))
        return name

    def model(self, outputs: Mapping[str, str]) -> onnx.ModelProto:
        renames = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        graph = helper.make_graph(
            self._nodes + renames,
            "photoplay",
            [helper.make_tensor_value_info(self.INPUT, onnx.TensorProto.FLOAT, self._input_shape)],
            [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs],
            self._constants,
        )
        operator_sets = [helper.make_opsetid("", 17), helper.make_opsetid(ONNX_RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=operator_sets, ir_version=8)

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        single = array.astype(np.float32) if array.dtype.kind == "f" else array.astype(np.int64)
        self._constants.append(numpy_helper.from_array(single, name))
        return name
