"""Whisper's encoder, and one step of its decoder, as ONNX graphs that are built node by node.

Tracing them would take a minute, and give graphs that copy the audio's keys for each hypothesis.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from fairseq_wlm.runtime.backend import Array

_MICROSOFT = "com.microsoft"  # The domain of onnxruntime's own operators.
_OPSETS = {"": 20, _MICROSOFT: 1}
_IR_VERSION = 9
_LEFT_OUT = ""  # In the place of an optional input.
_LARGEST_WEIGHT = 63  # 7 bits: on 8, an x86 without VNNI overflows.


class _Graph:
    """A graph in the making, on weights that have transformers' names."""

    def __init__(self, weights: Mapping[str, Array], heads: int, is_int8: bool) -> None:
        self.weights, self.heads, self.is_int8 = weights, heads, is_int8
        self.width = len(weights["encoder.layer_norm.weight"])
        self._nodes: list[Any] = []
        self._constants: dict[str, Any] = {}
        self._inputs: list[Any] = []
        self._outputs: list[Any] = []

    def input(self, name: str, shape: Sequence[int | str], kind: int = TensorProto.FLOAT) -> str:
        self._inputs.append(helper.make_tensor_value_info(name, kind, shape))
        return name

    def output(self, name: str, value: str) -> None:
        self._nodes.append(helper.make_node("Identity", [value], [name]))
        self._outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, None))

    def constant(self, value: Any, name: str | None = None) -> str:
        name = name or f"constant_{len(self._constants)}"
        self._constants.setdefault(name, numpy_helper.from_array(np.asarray(value), name))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], name)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, self.constant(np.array(shape, np.int64)))

    def norm(self, states: str, name: str) -> str:
        return self.op(
            "LayerNormalization", states, self.weight(f"{name}.weight"), self.weight(f"{name}.bias")
        )

    def linear(self, states: str, name: str) -> str:
        if self.is_int8:
            states = self._int8_product(states, name)
        else:
            states = self.op("MatMul", states, self._transposed(name))
        has_bias = f"{name}.bias" in self.weights
        return self.op("Add", states, self.weight(f"{name}.bias")) if has_bias else states

    def embedding(self, ids: str, name: str) -> str:
        """The embeddings of some ids, from the one copy of the matrix that `linear` has."""
        if self.is_int8:
            matrix, scales = self._rounded(name)
            columns = self.op("Cast", self.op("Gather", matrix, ids, axis=1), to=TensorProto.FLOAT)
            columns = self.op("Mul", columns, self.op("Gather", scales, ids))
        else:
            columns = self.op("Gather", self._transposed(name), ids, axis=1)
        return self.op("Transpose", columns)

    def feed_forward(self, states: str, layer: str) -> str:
        hidden = self.linear(self.norm(states, f"{layer}.final_layer_norm"), f"{layer}.fc1")
        return self.op("Add", states, self.linear(self.op("Gelu", hidden), f"{layer}.fc2"))

    def attend(self, queries: str, keys: str, values: str, bias: str | None = None) -> str:
        """Attention with the heads apart. `keys` have their positions last."""
        scale = self.constant(np.float32((self.width // self.heads) ** -0.5))
        scores = self.op("MatMul", self.op("Mul", queries, scale), keys)
        scores = self.op("Add", scores, bias) if bias else scores
        return self.op("MatMul", self.op("Softmax", scores), values)

    def save(self, path: Path) -> None:
        constants = list(self._constants.values())
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, self._outputs, constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION), path)

    def _int8_product(self, states: str, name: str) -> str:
        """onnxruntime rounds all of `states` by one scale, so some rows are first scaled apart.

        A few frames' input to `fc2` is so large that the rest would round to zero. In the decoder,
        one hypothesis's score must not depend on the others.
        """
        if name.startswith("encoder") and not name.endswith("fc2"):
            return self.op("DynamicQuantizeMatMul", states, *self._rounded(name), domain=_MICROSOFT)
        largest = self.op("ReduceMax", self.op("Abs", states), self.constant([-1]))
        scaled = self.op("Div", states, largest)
        product = self.op("DynamicQuantizeMatMul", scaled, *self._rounded(name), domain=_MICROSOFT)
        return self.op("Mul", product, largest)

    def _transposed(self, name: str) -> str:
        return self.constant(self.weights[f"{name}.weight"].T, f"{name}.transposed")

    def _rounded(self, name: str) -> tuple[str, str]:
        """A matrix in int8, [inputs, outputs], and the scale of each output."""
        matrix = self.weights[f"{name}.weight"].T
        scales = np.maximum(np.abs(matrix).max(axis=0), 1e-12) / _LARGEST_WEIGHT
        rounded = np.rint(matrix / scales).astype(np.int8)
        return self.constant(rounded, f"{name}.int8"), self.constant(scales, f"{name}.scales")


def write_encoder(path: Path, weights: Mapping[str, Array], config: Any, is_int8: bool) -> None:
    """From `features` [1, mels, frames] to the keys and values of each layer of the decoder.

    `positions` has the place of each pair of frames within Whisper's 30 seconds, and `bias` is
    added to the score of any attention to it.
    """
    graph = _Graph(weights, config.encoder_attention_heads, is_int8)
    states = graph.input("features", [1, config.num_mel_bins, "frames"])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        kernel, shift = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        states = graph.op(
            "Gelu", graph.op("Conv", states, kernel, shift, pads=[1, 1], strides=[stride])
        )
    places = graph.input("positions", ["pairs"], TensorProto.INT64)
    positions = graph.op("Gather", graph.weight("encoder.embed_positions.weight"), places)
    states = graph.op("Add", graph.op("Transpose", states, perm=[0, 2, 1]), positions)
    bias = graph.input("bias", ["pairs"])
    pairs = graph.op("Shape", bias)
    square = graph.op(
        "Expand", bias, graph.op("Concat", graph.constant([1, 1]), pairs, pairs, axis=0)
    )
    for number in range(config.encoder_layers):
        layer = f"encoder.layers.{number}"
        normed = graph.norm(states, f"{layer}.self_attn_layer_norm")
        projected = (graph.linear(normed, f"{layer}.self_attn.{each}_proj") for each in "qkv")
        inputs = *projected, _LEFT_OUT, _LEFT_OUT, square
        mixed = graph.op("MultiHeadAttention", *inputs, domain=_MICROSOFT, num_heads=graph.heads)
        states = graph.op("Add", states, graph.linear(mixed, f"{layer}.self_attn.out_proj"))
        states = graph.feed_forward(states, layer)
    states = graph.norm(states, "encoder.layer_norm")
    heads = config.decoder_attention_heads
    for number in range(config.decoder_layers):
        for kind, order in (("k", [1, 2, 0]), ("v", [1, 0, 2])):
            projected_one = graph.linear(
                states, f"decoder.layers.{number}.encoder_attn.{kind}_proj"
            )
            apart = graph.reshape(projected_one, -1, heads, graph.width // heads)
            graph.output(f"audio_{kind}{number}", graph.op("Transpose", apart, perm=order))
    graph.save(path)


def write_decoder(path: Path, weights: Mapping[str, Array], config: Any, is_int8: bool) -> None:
    """From each hypothesis's last token to its `logits`, and then its keys and values so far.

    `parents` has each hypothesis's row in the `past` ones.
    """
    graph = _Graph(weights, config.decoder_attention_heads, is_int8)
    tokens, parents = (graph.input(e, ["rows"], TensorProto.INT64) for e in ("tokens", "parents"))
    position = graph.input("position", [1], TensorProto.INT64)
    place = graph.op("Gather", graph.weight("decoder.embed_positions.weight"), position)
    states = graph.op("Add", graph.embedding(tokens, "decoder.embed_tokens"), place)
    bias = graph.input("bias", ["pairs"])
    present: dict[str, str] = {}
    for number in range(config.decoder_layers):
        states = graph.op("Add", states, _self_attention(graph, states, number, parents, present))
        states = graph.op("Add", states, _audio_attention(graph, states, number, bias))
        states = graph.feed_forward(states, f"decoder.layers.{number}")
    states = graph.norm(states, "decoder.layer_norm")
    for name, value in {"logits": graph.linear(states, "decoder.embed_tokens"), **present}.items():
        graph.output(name, value)
    graph.save(path)


def _self_attention(
    graph: _Graph, states: str, number: int, parents: str, present: dict[str, str]
) -> str:
    """It adds the layer's keys and values to `present`."""
    name, size = f"decoder.layers.{number}.self_attn", graph.width // graph.heads
    normed = graph.norm(states, f"{name}_layer_norm")
    new = {
        e: graph.reshape(graph.linear(normed, f"{name}.{e}_proj"), 0, -1, 1, size) for e in "qkv"
    }
    for kind in "kv":
        past = graph.input(f"past_{kind}{number}", ["earlier_rows", graph.heads, "length", size])
        new[kind] = graph.op("Concat", graph.op("Gather", past, parents), new[kind], axis=2)
        present[f"present_{kind}{number}"] = new[kind]
    mixed = graph.attend(new["q"], graph.op("Transpose", new["k"], perm=[0, 1, 3, 2]), new["v"])
    return graph.linear(graph.reshape(mixed, 0, -1), f"{name}.out_proj")


def _audio_attention(graph: _Graph, states: str, number: int, bias: str) -> str:
    """The hypotheses are one sequence of queries, so they share the audio's keys and values."""
    name, size = f"decoder.layers.{number}.encoder_attn", graph.width // graph.heads
    keys = graph.input(f"audio_k{number}", [graph.heads, size, "pairs"])
    values = graph.input(f"audio_v{number}", [graph.heads, "pairs", size])
    queries = graph.linear(graph.norm(states, f"{name}_layer_norm"), f"{name}.q_proj")
    queries = graph.op("Transpose", graph.reshape(queries, 0, -1, size), perm=[1, 0, 2])
    mixed = graph.op("Transpose", graph.attend(queries, keys, values, bias), perm=[1, 0, 2])
    return graph.linear(graph.reshape(mixed, 0, -1), f"{name}.out_proj")
