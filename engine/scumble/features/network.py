"""DINOv2-small (Oquab et al. 2023) as an ONNX graph, so that users need no PyTorch."""

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from scumble.arrays import Array

PATCH = 14
WIDTH = 384
HEADS = 6
POSITIONS = 37
TAPS = (8, 12)  # the middle layer knows texture and edges, the last one objects
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
RUNTIME = "com.microsoft"


class _Builder:
    def __init__(self, quantised: bool) -> None:
        self.quantised = quantised
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def op(self, kind: str, *inputs: str | Array, domain: str = "", **attributes: object) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], None, None, domain, None, **attributes))
        return output

    def linear(self, x: str, weight: Array, bias: Array) -> str:
        if not self.quantised:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        # Seven bits: eight overflow the 16-bit sums of processors without VNNI.
        scale = np.maximum(np.abs(weight).max(1) / 63, np.float32(1e-12))
        steps = np.round(weight.T / scale).astype(np.int8)
        return self.op("DynamicQuantizeMatMul", x, steps, scale, "", bias, domain=RUNTIME)

    def normalise(self, x: str, *affine: Array) -> str:
        return self.op("LayerNormalization", x, *(affine or [np.ones(WIDTH, np.float32)]), epsilon=1e-6)


def assemble(weights: dict[str, Array], quantised: bool = True) -> bytes:
    """The serialised graph: `image` (1, 3, 14h, 14w) in 0 to 1 gives (1, h * w, 768), a row a patch."""
    graph = _Builder(quantised)
    tokens = _embed(graph, weights)
    taps = []
    for layer in range(max(TAPS)):
        prefix = f"encoder.layer.{layer}."
        tokens = _block(graph, tokens, {name.removeprefix(prefix): array for name, array in weights.items()})
        if layer + 1 in TAPS:
            taps.append(graph.normalise(tokens, weights["layernorm.weight"], weights["layernorm.bias"]))
    joined = graph.op("Concat", *taps, axis=2)
    patches = graph.op("Slice", joined, np.array([1]), np.array([1 << 30]), np.array([1]))
    image = helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, "height", "width"])
    output = helper.make_tensor_value_info(patches, TensorProto.FLOAT, None)
    model = helper.make_model(
        helper.make_graph(graph.nodes, "dinov2", [image], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
        ir_version=9,
    )
    return bytes(model.SerializeToString())


def _embed(graph: _Builder, weights: dict[str, Array]) -> str:
    kernel = weights["embeddings.patch_embeddings.projection.weight"] / DEVIATION[:, None, None]
    bias = weights["embeddings.patch_embeddings.projection.bias"] - kernel.sum((2, 3)) @ MEAN
    grid = graph.op("Conv", "image", kernel, bias, strides=[PATCH, PATCH])
    positions = weights["embeddings.position_embeddings"]
    # Resizing the table itself would take a quarter of the pass. A resized identity matrix does the same to each axis.
    sizes = [graph.op("Shape", grid, start=axis, end=axis + 1) for axis in (2, 3)]
    sizes = [graph.op("Concat", size, np.array([POSITIONS]), axis=0) for size in sizes]
    down, across = (graph.op("Resize", np.eye(POSITIONS, dtype="f4"), "", "", size, mode="cubic") for size in sizes)
    table = graph.op("MatMul", down, positions[0, 1:].reshape(POSITIONS, -1))
    table = graph.op("MatMul", across, graph.op("Reshape", table, np.array([-1, POSITIONS, WIDTH])))
    placed = graph.op("Add", graph.op("Transpose", grid, perm=[0, 2, 3, 1]), table)
    rows = graph.op("Reshape", placed, np.array([1, -1, WIDTH]))
    return graph.op("Concat", weights["embeddings.cls_token"] + positions[:, :1], rows, axis=1)


def _block(graph: _Builder, tokens: str, weights: dict[str, Array]) -> str:
    # Gains are folded into the neighbouring matrix, which is faster and leaves less to quantise.
    def after_norm(x: str, name: str, norm: str) -> str:
        weight, bias = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return graph.linear(x, weight * weights[f"{norm}.weight"], bias + weight @ weights[f"{norm}.bias"])

    def before_scale(x: str, name: str, scale: str) -> str:
        gain = weights[f"{scale}.lambda1"]
        return graph.linear(x, weights[f"{name}.weight"] * gain[:, None], weights[f"{name}.bias"] * gain)

    normal = graph.normalise(tokens)
    roles = [after_norm(normal, f"attention.attention.{role}", "norm1") for role in ("query", "key", "value")]
    attended = graph.op("MultiHeadAttention", *roles, domain=RUNTIME, num_heads=HEADS)
    tokens = graph.op("Add", tokens, before_scale(attended, "attention.output.dense", "layer_scale1"))
    hidden = graph.op("Gelu", after_norm(graph.normalise(tokens), "mlp.fc1", "norm2"), domain=RUNTIME)
    return graph.op("Add", tokens, before_scale(hidden, "mlp.fc2", "layer_scale2"))
