"""A BERT sentence encoder as an ONNX graph: token embeddings in, their encodings out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from bot.judge.graph import Graph, Weights

EMBEDDINGS = "embeddings.word_embeddings.weight"


def build(path: Path, weights: Weights, config: Mapping[str, Any]) -> None:
    heads, width = config["num_attention_heads"], config["hidden_size"]
    graph = Graph(path, weights, heads=heads, width=width, epsilon=config["layer_norm_eps"])
    first_segment = weights["embeddings.token_type_embeddings.weight"][0]
    table = graph.constant(weights["embeddings.position_embeddings.weight"] + first_segment)
    x = graph.op("Add", "tokens", graph.op("Gather", table, "positions"))
    x = graph.norm(x, "embeddings.LayerNorm")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        names = (f"{layer}.attention.self.{part}" for part in ("query", "key", "value"))
        query, key, value = graph.heads_of(x, *names)
        scores = graph.op("MatMul", query, graph.flip(key))
        x = graph.feed_forward(x, graph.attend(scores, value, scale=(width / heads) ** -0.5), layer)
    graph.save(indices={"positions": ["n"]}, output=x)
