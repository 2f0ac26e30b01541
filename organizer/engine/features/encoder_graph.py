"""The first two layers of Whisper's encoder as an int8 ONNX graph of any length, built from the published weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from safetensors import safe_open

LAYERS = 2
HEADS = 6
WEIGHT_RANGE = 63  # x86 without VNNI sums pairs of 8-bit products in 16 bits, which full-range weights overflow
_FUSED = "com.microsoft"


class _Graph:
    """Collects nodes. Values are names, and arrays become constants."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def linear(self, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`weight` is (outputs, inputs), and gets a scale for each output."""
        scale = np.abs(weight).max(axis=1) / np.float32(WEIGHT_RANGE)
        return self.op(
            "DynamicQuantizeMatMul", x, np.rint(weight.T / scale).astype(np.int8), scale, "", bias, domain=_FUSED
        )

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=_FUSED)

    def convolve(self, x: str, weight: np.ndarray, bias: np.ndarray, stride: int) -> str:
        """A convolution over three steps of time, as one product with the three side by side."""
        padded = self.op("Pad", x, np.array([0, 1, 0, 0, 1, 0]))
        taps = [
            self.op("Slice", padded, *np.array([[start], [stop], [1], [stride]]))
            for start, stop in [(0, -2), (1, -1), (2, np.iinfo(np.int64).max)]
        ]
        flat = weight.transpose(0, 2, 1).reshape(len(weight), -1)
        return self.gelu(self.linear(self.op("Concat", *taps, axis=2), flat, bias))


def _layer(graph: _Graph, x: str, weights: dict[str, np.ndarray]) -> str:
    def normalise(x: str, name: str) -> str:
        return graph.op("LayerNormalization", x, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def linear(x: str, name: str) -> str:
        weight = weights[f"{name}.weight"]
        return graph.linear(x, weight, weights.get(f"{name}.bias", np.zeros(len(weight), np.float32)))

    normal = normalise(x, "self_attn_layer_norm")
    query, key, value = (linear(normal, f"self_attn.{part}_proj") for part in "qkv")
    attended = graph.op("MultiHeadAttention", query, key, value, num_heads=HEADS, domain=_FUSED)
    x = graph.op("Add", x, linear(attended, "self_attn.out_proj"))
    return graph.op("Add", x, linear(graph.gelu(linear(normalise(x, "final_layer_norm"), "fc1")), "fc2"))


def _read(checkpoint: Path, prefix: str) -> dict[str, np.ndarray]:
    with safe_open(checkpoint, "numpy") as file:
        names = file.keys()
        return {name.removeprefix(prefix): file.get_tensor(name) for name in names if name.startswith(prefix)}


def build(checkpoint: Path, target: Path) -> None:
    """Write a graph from Whisper's input (1, 2n, 80) to both layers' outputs side by side (1, n, 768)."""
    graph, weights = _Graph(), _read(checkpoint, "model.encoder.")
    x = graph.convolve("mel", weights["conv1.weight"], weights["conv1.bias"], stride=1)
    x = graph.convolve(x, weights["conv2.weight"], weights["conv2.bias"], stride=2)
    length = graph.op("Shape", x, start=1, end=2)
    x = graph.op("Add", x, graph.op("Slice", weights["embed_positions.weight"], np.array([0]), length))
    layers = []
    for layer in range(LAYERS):
        x = _layer(graph, x, _read(checkpoint, f"model.encoder.layers.{layer}."))
        layers.append(x)
    mel, frames = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, None, None])
        for name in ("mel", graph.op("Concat", *layers, axis=2))
    )
    body = helper.make_graph(graph.nodes, "whisper", [mel], [frames], graph.constants)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
    onnx.save(helper.make_model(body, opset_imports=opsets, ir_version=8), target)
