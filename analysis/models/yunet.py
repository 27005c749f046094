"""YuNet (Wu, Peng and Yu 2023) as an ONNX graph for pictures of any size, from either published form."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from elftools.elf.elffile import ELFFile

from photoplay.analysis.arrays import Floats
from photoplay.analysis.models.graph import Graph

INPUT_SHAPE: list[int | str] = [1, 3, "height", "width"]
ROW, POINTERS = struct.Struct("<ii?23x"), (16, 24)  # a C struct, and where in it its weights and biases are


def build_from_onnx(published: Path, target: Path) -> None:
    """The published graph is fixed at 640 x 640 in its declared shapes only."""
    model = onnx.load(published)
    del model.graph.value_info[:]
    for output in model.graph.output:
        output.type.tensor_type.ClearField("shape")
    model.graph.input[0].CopyFrom(
        onnx.helper.make_tensor_value_info(model.graph.input[0].name, onnx.TensorProto.FLOAT, INPUT_SHAPE)
    )
    onnx.save(model, target)


class _Convolution(NamedTuple):
    filters: int
    depthwise: bool
    weights: Floats
    biases: Floats
    channels: int


def _convolutions(library: bytes) -> Iterator[_Convolution]:
    """The rows of its table of weights. The pointers in it are relocations, which a loader would fill in."""
    elf = ELFFile(io.BytesIO(library))
    symbols: Any = elf.get_section_by_name(".dynsym")
    relocations: Any = elf.get_section_by_name(".rela.dyn")
    targets = {r["r_offset"]: symbols.get_symbol(r["r_info_sym"]) for r in relocations.iter_relocations()}

    def content(symbol: Any) -> bytes:
        start = next(elf.address_offsets(symbol["st_value"]))
        return library[start : start + symbol["st_size"]]

    [table] = symbols.get_symbol_by_name("param_pConvInfo")
    for row, (channels, filters, depthwise) in enumerate(ROW.iter_unpack(content(table))):
        pointers = (table["st_value"] + row * ROW.size + offset for offset in POINTERS)
        weights, biases = (np.frombuffer(content(targets[pointer]), "<f4") for pointer in pointers)
        yield _Convolution(filters, depthwise, weights, biases, channels)


def build_from_library(library: bytes, target: Path) -> None:
    """Read the weights that the authors compiled into libfacedetection, for Linux on x86-64, on any machine.

    ONNX Runtime runs them four times as fast as that library does, and one detector serves both sources.
    """
    table = _convolutions(library)
    graph = Graph(INPUT_SHAPE)

    def convolve(value: str, row: _Convolution) -> str:
        if row.depthwise:
            kernel = row.weights.reshape(9, row.filters).T.reshape(-1, 1, 3, 3)
            return graph.add("Conv", value, kernel, row.biases, group=row.filters, pads=[1] * 4)
        kernel = row.weights.reshape(row.filters, row.channels, 1, 1)
        if value == Graph.INPUT:  # stored as a 1 x 1 convolution over the unrolled 3 x 3 window
            kernel = kernel[:, :27].reshape(-1, 3, 3, 3).transpose(0, 3, 1, 2)
            return graph.add("Conv", value, kernel, row.biases, strides=[2, 2], pads=[1] * 4)
        return graph.add("Conv", value, kernel, row.biases)

    def separable(value: str) -> str:
        return convolve(convolve(value, next(table)), next(table))

    def stage(value: str, units: int) -> str:
        value = graph.add("MaxPool", value, kernel_shape=[2, 2], strides=[2, 2])
        for _ in range(units):
            value = graph.add("Relu", separable(value))
        return value

    stem = graph.add("Relu", separable(graph.add("Relu", convolve(Graph.INPUT, next(table)))))
    levels = {8: stage(stage(stem, 4), 2)}
    levels[16] = stage(levels[8], 2)
    levels[32] = stage(levels[16], 2)

    laterals = {stride: (next(table), next(table)) for stride in levels}
    for stride, (pointwise, depthwise) in reversed(laterals.items()):
        if coarser := levels.get(stride * 2):
            enlarged = graph.add("Resize", coarser, "", np.array([1.0, 1, 2, 2]))
            levels[stride] = graph.add("Add", levels[stride], enlarged)
        levels[stride] = graph.add("Relu", convolve(convolve(levels[stride], pointwise), depthwise))

    outputs = {}
    for head, size in {"cls": 1, "bbox": 4, "obj": 1, "kps": 10}.items():
        for stride, level in levels.items():
            cells = graph.add("Transpose", separable(level), perm=[0, 2, 3, 1])
            cells = graph.add("Reshape", cells, np.array([1, -1, size]))
            outputs[f"{head}_{stride}"] = graph.add("Sigmoid", cells) if size == 1 else cells
    onnx.save(graph.model(outputs), target)
