"""Assemble an ONNX graph from a checkpoint's weights, so that users need no PyTorch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

Floats = NDArray[np.float32]

ADAPTER_SCALE = 2
ALIGNMENT = 4096
BLOCK = 32
# A few of DeBERTa's channels dwarf the others, and rounding them as they are leaves only noise.
# Hadamard's matrix spreads them over a block. It is orthogonal and turns the weights too, so the
# product stays the same.
_PARITY = np.bitwise_count(np.arange(BLOCK)[:, None] & np.arange(BLOCK)) % 2
ROTATION = (np.where(_PARITY, -1, 1) / np.sqrt(BLOCK)).astype(np.float32)


class Weights:
    """A checkpoint with an adapter merged in. Tensors are read one by one, to spare memory."""

    def __init__(self, checkpoint: Path, adapter: Mapping[str, Floats]) -> None:
        self._checkpoint = checkpoint
        self._adapter = adapter

    def stored(self, name: str) -> NDArray[Any]:
        # Opened for each tensor, or every page that was read would stay resident.
        with safe_open(self._checkpoint, framework="numpy") as tensors:
            return np.asarray(tensors.get_tensor(name))

    def __getitem__(self, name: str) -> Floats:
        return self.stored(name).astype(np.float32)

    def layer(self, name: str) -> tuple[Floats, Floats]:
        weight = self[f"{name}.weight"]
        if f"{name}.A" in self._adapter:
            up, down = (self._adapter[f"{name}.{part}"].astype(np.float32) for part in "BA")
            weight += ADAPTER_SCALE * up @ down
        return weight, self[f"{name}.bias"]


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, path: Path, weights: Weights, *, heads: int, width: int, epsilon: float):
        self.weights, self.heads, self.width, self.epsilon = weights, heads, width, epsilon
        self._path = path
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._rotation = self.constant(ROTATION)

    def constant(self, value: ArrayLike) -> str:
        array = np.array(value, order="C")
        name = f"c{len(self._constants)}"
        large = array.nbytes > ALIGNMENT
        tensor = self._beside_graph(array, name) if large else numpy_helper.from_array(array, name)
        self._constants.append(tensor)
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def exact_linear(self, x: str, name: str) -> str:
        weight, bias = self.weights.layer(name)
        return self.op("Add", self.op("MatMul", x, self.constant(weight.T)), self.constant(bias))

    def linear(self, x: str, *names: str, uneven: bool = False) -> str:
        """In 8-bit integers. Several names give their results side by side, in one product.

        Where tokens differ greatly in size, `uneven` brings each to the same scale first.
        """
        weight, bias = map(np.concatenate, zip(*map(self.weights.layer, names), strict=True))
        rounded, steps = _quantised(weight)
        integers, scale = self.constant(rounded), self.constant(steps)
        blocks = self.op("Reshape", x, self.constant([-1, BLOCK]))
        x = self.op("MatMul", blocks, self._rotation)
        x = self.op("Reshape", x, self.constant([-1, weight.shape[1]]))
        if not uneven:
            inputs = (x, integers, scale, "", self.constant(bias))
            return self.op("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")
        peak = self.op("ReduceMax", self.op("Abs", x), self.constant([1]))
        inputs = (self.op("Div", x, peak), integers, scale, "", "")
        product = self.op("DynamicQuantizeMatMul", *inputs, domain="com.microsoft")
        return self.op("Add", self.op("Mul", product, peak), self.constant(bias))

    def heads_of(self, x: str, *names: str) -> list[str]:
        """Project `x` by each name, and split each result by attention head."""
        shape = self.constant([-1, len(names), self.heads, self.width // self.heads])
        stacked = self.op("Reshape", self.linear(x, *names), shape)
        stacked = self.op("Transpose", stacked, perm=(1, 2, 0, 3))
        return [self.op("Gather", stacked, self.constant(index)) for index in range(len(names))]

    def norm(self, x: str, name: str) -> str:
        gain, shift = map(self.constant, self.weights.layer(name))
        return self.op("LayerNormalization", x, gain, shift, epsilon=self.epsilon)

    def flip(self, x: str) -> str:
        return self.op("Transpose", x, perm=(0, 2, 1))

    def attend(self, scores: str, value: str, *, scale: float) -> str:
        attention = self.op("Softmax", self.op("Mul", scores, self.constant(np.float32(scale))))
        mixed = self.op("Transpose", self.op("MatMul", attention, value), perm=(1, 0, 2))
        return self.op("Reshape", mixed, self.constant([-1, self.width]))

    def feed_forward(self, x: str, attended: str, layer: str) -> str:
        """All of an encoder layer that follows attention, the same in BERT and DeBERTa."""
        x = self.op("Add", self.linear(attended, f"{layer}.attention.output.dense"), x)
        x = self.norm(x, f"{layer}.attention.output.LayerNorm")
        hidden = self.op("Gelu", self.linear(x, f"{layer}.intermediate.dense"))
        x = self.op("Add", self.linear(hidden, f"{layer}.output.dense", uneven=True), x)
        return self.norm(x, f"{layer}.output.LayerNorm")

    def save(self, *, indices: Mapping[str, Sequence[int | str]], output: str) -> None:
        """Every graph takes `tokens`, the embeddings of one text, and the given integer inputs."""
        describe = helper.make_tensor_value_info
        inputs = [describe("tokens", TensorProto.FLOAT, ["n", self.width])]
        inputs += [describe(name, TensorProto.INT64, shape) for name, shape in indices.items()]
        outputs = [describe(output, TensorProto.FLOAT, None)]
        graph = helper.make_graph(self._nodes, self._path.stem, inputs, outputs, self._constants)
        opsets = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=10), self._path)

    def _beside_graph(self, array: NDArray[Any], name: str) -> TensorProto:
        """Write a tensor to a file that the runtime maps, where an inline one would be copied."""
        path = self._path.with_suffix(".data")
        with path.open("ab") as file:
            file.write(bytes(-file.tell() % ALIGNMENT))
            place = {"location": path.name, "offset": file.tell(), "length": array.nbytes}
            file.write(array.tobytes())
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind)
        tensor.data_location = TensorProto.EXTERNAL
        for key, value in place.items():
            tensor.external_data.add(key=key, value=str(value))
        return tensor


def _quantised(weight: Floats) -> tuple[NDArray[np.int8], Floats]:
    rotated = (weight.reshape(-1, BLOCK) @ ROTATION).reshape(weight.shape)
    # Without VNNI, x86 adds neighbouring products in 16 bits, so their sum must fit as well.
    neighbours = rotated[:, 0::2] + rotated[:, 1::2]
    scale = np.maximum(np.abs(rotated).max(1), np.abs(neighbours).max(1)) / 127 + 1e-12
    return np.round(rotated / scale[:, None]).astype(np.int8).T, scale
