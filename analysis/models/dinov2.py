"""DINOv2-small (Oquab et al. 2023) as an 8-bit ONNX graph, built from its published safetensors."""

from pathlib import Path

import cv2
import numpy as np
import onnx
from onnxruntime.quantization import QuantType, quantize_dynamic
from safetensors.numpy import load_file

from photoplay.analysis.models.graph import ONNX_RUNTIME_DOMAIN, Graph
from photoplay.analysis.picture.content import GRID, SIDE, TAPPED_LAYERS, WIDTH

HEADS = 6
TRAINED_GRID = 37
IMAGENET_MEAN = np.array([0.485, 0.456, 0.406]).reshape(1, 3, 1, 1) * 255
IMAGENET_SPREAD = np.array([0.229, 0.224, 0.225]).reshape(1, 3, 1, 1) * 255


def build(safetensors: Path, target: Path) -> None:
    """The graph takes RGB values 0-255 and gives the normalised tokens of each tapped layer."""
    weights = load_file(safetensors)
    graph = Graph([1, 3, SIDE, SIDE])

    def norm(value: str, name: str) -> str:
        scale, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return graph.add("LayerNormalization", value, scale, bias, epsilon=1e-6)

    def linear(value: str, name: str, layer_scale: str | None = None) -> str:
        scale = weights[f"{layer_scale}.lambda1"] if layer_scale else 1
        product = graph.add("MatMul", value, weights[f"{name}.weight"].T * scale)
        return graph.add("Add", product, weights[f"{name}.bias"] * scale)

    def attend(value: str, name: str) -> str:
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        matrix = np.concatenate([weights[f"{part}.weight"] for part in parts]).T
        bias = np.concatenate([weights[f"{part}.bias"] for part in parts])
        return graph.add("Attention", value, matrix, bias, num_heads=HEADS, domain=ONNX_RUNTIME_DOMAIN)

    positions = weights["embeddings.position_embeddings"][0]
    trained = positions[1:].T.reshape(WIDTH, TRAINED_GRID, TRAINED_GRID)
    resized = np.array([cv2.resize(plane, (GRID, GRID), interpolation=cv2.INTER_CUBIC) for plane in trained])

    pixels = graph.add("Div", graph.add("Sub", Graph.INPUT, IMAGENET_MEAN), IMAGENET_SPREAD)
    projection = [weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias")]
    patches = graph.add("Add", graph.add("Conv", pixels, *projection, strides=[SIDE // GRID] * 2), resized)
    patches = graph.add("Transpose", graph.add("Reshape", patches, np.array([1, WIDTH, -1])), perm=[0, 2, 1])
    tokens = graph.add("Concat", weights["embeddings.cls_token"] + positions[0], patches, axis=1)

    outputs = {}
    for number in range(1, TAPPED_LAYERS[-1] + 1):
        layer = f"encoder.layer.{number - 1}"
        attended = attend(norm(tokens, f"{layer}.norm1"), f"{layer}.attention.attention")
        change = linear(attended, f"{layer}.attention.output.dense", f"{layer}.layer_scale1")
        tokens = graph.add("Add", tokens, change)
        hidden = linear(norm(tokens, f"{layer}.norm2"), f"{layer}.mlp.fc1")
        hidden = graph.add("Gelu", hidden, domain=ONNX_RUNTIME_DOMAIN)
        tokens = graph.add("Add", tokens, linear(hidden, f"{layer}.mlp.fc2", f"{layer}.layer_scale2"))
        if number in TAPPED_LAYERS:
            outputs[f"layer_{number}"] = norm(tokens, "layernorm")

    quantize_dynamic(
        graph.model(outputs),
        target,
        op_types_to_quantize=["MatMul", "Attention"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # full 8-bit weights overflow on x86 processors without VNNI
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
