"""The sentence encoder: token ids of one length in, the sum of their states out."""

from typing import Any

import numpy as np
from onnx import TensorProto

from grader.networks.graph import Graph, Int8Graph, Weights

# A multilingual vocabulary would take 380 MB.
_MAX_WORDS_AT_FULL_PRECISION = 100_000


def build(weights: Weights, config: dict[str, Any], *, int8: bool) -> bytes:
    graph = (Int8Graph if int8 else Graph)(weights, config["layer_norm_eps"])
    ids = graph.input("ids", np.int64)
    places = weights["embeddings.position_embeddings.weight"]
    places = places + weights["embeddings.token_type_embeddings.weight"][0]
    table = weights["embeddings.word_embeddings.weight"]
    if len(table) > _MAX_WORDS_AT_FULL_PRECISION:
        words = graph.node("Gather", table.astype(np.float16), ids)
        words = graph.node("Cast", words, to=TensorProto.FLOAT)
    else:
        words = graph.node("Gather", table, ids)
    used = graph.node("Slice", places, [0], graph.node("Shape", ids, start=1), [0])
    states = graph.norm("embeddings", graph.node("Add", words, used))
    for layer in range(config["num_hidden_layers"]):
        name = f"encoder.layer.{layer}"
        projections = [
            graph.linear(f"{name}.attention.self.{part}", states)
            for part in ("query", "key", "value")
        ]
        attended = graph.node(
            "MultiHeadAttention",
            *projections,
            num_heads=config["num_attention_heads"],
            domain="com.microsoft",
        )
        states = graph.finish_layer(name, states, attended)
    return graph.serialise(graph.node("ReduceSum", states, [1], keepdims=0))
