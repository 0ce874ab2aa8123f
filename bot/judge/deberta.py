"""DeBERTa-v3 as an ONNX graph: a pair's token embeddings in, three inference logits out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bot.judge.graph import Floats, Graph, Weights

EMBEDDINGS = "deberta.embeddings.word_embeddings.weight"
# Relative positions each way: exact up to half of the span, logarithmic beyond.
SPAN = 256


def build(path: Path, weights: Weights, config: Mapping[str, Any]) -> None:
    heads, width = config["num_attention_heads"], config["hidden_size"]
    graph = Graph(path, weights, heads=heads, width=width, epsilon=config["layer_norm_eps"])
    positions = _position_table(graph)
    first_token = graph.constant([0])
    x = graph.norm("tokens", "deberta.embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"deberta.encoder.layer.{number}"
        attended = _attention(graph, x, layer, positions)
        if number == config["num_hidden_layers"] - 1:
            # The classifier reads only the first token.
            x, attended = (graph.op("Gather", rows, first_token) for rows in (x, attended))
        x = graph.feed_forward(x, attended, layer)
    pooled = graph.op("Gelu", graph.exact_linear(x, "pooler.dense"))
    square = [heads, "n", "n"]
    graph.save(
        indices={"first": [1], "last": [1], "to_position": square, "from_position": square},
        output=graph.exact_linear(pooled, "classifier"),
    )


def position_buckets(length: int) -> NDArray[np.int64]:
    offset = np.arange(length)[:, None] - np.arange(length)
    distance, half = np.maximum(np.abs(offset), 1), SPAN // 2
    far = np.ceil(np.log(distance / half) / np.log((2 * SPAN - 1) / half) * (half - 1)) + half
    far = np.minimum(far, SPAN - 1)
    return np.where(distance <= half, offset, np.sign(offset) * far).astype(np.int64)


def position_inputs(length: int, heads: int) -> dict[str, NDArray[np.int64]]:
    buckets = position_buckets(length)
    reach = buckets.max()
    return {
        "first": np.array([SPAN - reach]),
        "last": np.array([SPAN + reach + 1]),
        "to_position": np.tile(reach + buckets, (heads, 1, 1)),
        "from_position": np.tile(reach - buckets, (heads, 1, 1)),
    }


def _position_table(graph: Graph) -> Floats:
    table = graph.weights["deberta.encoder.rel_embeddings.weight"]
    gain, shift = graph.weights.layer("deberta.encoder.LayerNorm")
    spread = np.sqrt(table.var(1, keepdims=True) + graph.epsilon)
    return np.asarray((table - table.mean(1, keepdims=True)) / spread * gain + shift, np.float32)


def _attention(graph: Graph, x: str, layer: str, positions: Floats) -> str:
    names = {part: f"{layer}.attention.self.{part}_proj" for part in ("query", "key", "value")}
    query, key, value = graph.heads_of(x, *names.values())
    head_width = graph.width // graph.heads

    def against_positions(content: str, projection: str, index: str) -> str:
        # The projected table does not depend on the input, so it is computed here, once.
        weight, bias = graph.weights.layer(names[projection])
        table = (positions @ weight.T + bias).reshape(-1, graph.heads, head_width)
        whole = graph.constant(table.transpose(1, 0, 2))
        used = graph.op("Slice", whole, "first", "last", graph.constant([1]))
        scores = graph.op("MatMul", content, graph.flip(used))
        return graph.op("GatherElements", scores, index, axis=2)

    scores = graph.op("MatMul", query, graph.flip(key))
    scores = graph.op("Add", scores, against_positions(query, "key", "to_position"))
    scores = graph.op("Add", scores, graph.flip(against_positions(key, "query", "from_position")))
    return graph.attend(scores, value, scale=(3 * head_width) ** -0.5)
