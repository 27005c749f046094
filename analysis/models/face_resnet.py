"""face_recognition's ResNet (King 2017) as an ONNX graph, which runs twenty times as fast as in dlib."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from photoplay.analysis.arrays import Floats
from photoplay.analysis.faces.align import CHIP_SIDE
from photoplay.analysis.models.graph import Graph

CHIP_MEAN = np.array([122.782, 117.001, 104.298]).reshape(1, 3, 1, 1)
# Each residual block's channels, and whether it halves the picture.
BLOCKS = (
    [(32, False)] * 3
    + [(64, True)]
    + [(64, False)] * 3
    + [(128, True), (128, False), (128, False), (256, True), (256, False), (256, False), (256, True)]
)


def _tensors(serialised: bytes) -> Iterator[Floats]:
    """The parameters of each layer that has any, from the input up.

    In dlib's format they follow the layer's name: a version, four dimensions, then plain floats. An
    integer is a byte with its length, then its bytes.
    """
    stream = io.BytesIO(serialised)

    def integer() -> int:
        return int.from_bytes(stream.read(stream.read(1)[0] & 0x0F), "little")

    for name in re.finditer(rb"\x01\x05con_4|\x01\x07affine_|\x01\x04fc_2", serialised):
        stream.seek(name.end())
        if b"fc" in name[0]:
            integer(), integer()  # the numbers of outputs and inputs
        _version, *shape = (integer() for _ in range(5))
        yield np.frombuffer(stream.read(4 * int(np.prod(shape))), "<f4")


def build(dlib_file: Path, target: Path) -> None:
    """The graph takes aligned RGB chips with values 0-255 and gives 128 numbers for each."""
    tensors = _tensors(dlib_file.read_bytes())
    graph = Graph(["faces", 3, CHIP_SIDE, CHIP_SIDE])

    def convolve(value: str, filters: int, size: int, stride: int) -> str:
        parameters, (scale, shift) = next(tensors), next(tensors).reshape(2, -1)
        kernel = parameters[:-filters].reshape(filters, -1, size, size) * scale.reshape(-1, 1, 1, 1)
        pads = [size // 2 if stride == 1 else 0] * 4  # dlib pads nothing on a strided convolution
        bias = parameters[-filters:] * scale + shift
        return graph.add("Conv", value, kernel, bias, strides=[stride] * 2, pads=pads)

    value = graph.add("Div", graph.add("Sub", Graph.INPUT, CHIP_MEAN), np.array(256.0))
    value = graph.add("Relu", convolve(value, 32, 7, 2))
    value = graph.add("MaxPool", value, kernel_shape=[3, 3], strides=[2, 2])
    channels, side = 32, 35
    for filters, halves in BLOCKS:
        change = convolve(graph.add("Relu", convolve(value, filters, 3, 1 + halves)), filters, 3, 1)
        if halves:  # dlib adds tensors of unequal shape by padding both with zeros
            value = graph.add("AveragePool", value, kernel_shape=[2, 2], strides=[2, 2])
            value = graph.add("Pad", value, np.array([0, 0, 0, 0, 0, filters - channels, 0, 0]))
            missing = 1 - side % 2
            change = graph.add("Pad", change, np.array([0, 0, 0, 0, 0, 0, missing, missing]))
            channels, side = filters, side // 2
        value = graph.add("Relu", graph.add("Add", value, change))
    pooled = graph.add("Flatten", graph.add("GlobalAveragePool", value))
    encoding = graph.add("MatMul", pooled, next(tensors).reshape(channels, -1))
    onnx.save(graph.model({"encoding": encoding}), target)
