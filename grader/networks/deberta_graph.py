"""DeBERTa as an ONNX graph: one input's word embeddings in, its logits and first state out.

A traced export would project all 512 distance buckets in every layer of every call. This graph
holds the projections ready made, and reads only the buckets in use. An entailment network's last
layer computes only the first token.
"""

import numpy as np

from grader.networks.deberta import HEAD_WIDTH, LAYERS, MIDDLE_LAYER, NORM_EPSILON
from grader.networks.graph import Graph, Int8Graph, Weights


def with_adapter(weights: Weights, adapter: Weights) -> Weights:
    """An adapter holds low-rank changes (`up` times `down`) and small arrays to use instead."""
    merged = dict(weights)
    for name, value in adapter.items():
        if name.endswith(".up"):
            target = name.removesuffix(".up")
            change = value.astype(np.float32) @ adapter[f"{target}.down"].astype(np.float32)
            merged[target] = weights[target] + change
        elif not name.endswith(".down"):
            merged[name] = value.astype(np.float32)
    return merged


def build(weights: Weights) -> bytes:
    graph = _Deberta(weights)
    states = graph.norm("deberta.embeddings", graph.input("words", np.float32))
    for layer in range(LAYERS):
        states = graph.layer(f"deberta.encoder.layer.{layer}", states, last=layer == LAYERS - 1)
    # The last two layers are small, so they keep their precision.
    pooled = graph.node("Gelu", Graph.linear(graph, "pooler.dense", states))
    return graph.serialise(Graph.linear(graph, "classifier", pooled), states)


def build_coverage(weights: Weights) -> bytes:
    """Also each token's logits as a reference's and as an answer's, and its link."""
    graph = _Deberta(weights)
    states = [graph.norm("deberta.embeddings", graph.input("words", np.float32))]
    for layer in range(LAYERS):
        states.append(graph.layer(f"deberta.encoder.layer.{layer}", states[-1], last=False))
    first = graph.node("Slice", states[-1], [0], [1], [0])
    pooled = graph.node("Gelu", Graph.linear(graph, "pooler.dense", first))
    both = graph.node("Concat", states[1 + MIDDLE_LAYER], states[-1], axis=-1)
    inner = graph.node("Gelu", graph.linear("tokens.dense", both))
    return graph.serialise(
        Graph.linear(graph, "classifier", pooled),
        first,
        Graph.linear(graph, "tokens.reference", inner),
        Graph.linear(graph, "tokens.answer", inner),
        graph.linear("tokens.link", both),
    )


class _Deberta(Int8Graph):
    def __init__(self, weights: Weights) -> None:
        super().__init__(weights, NORM_EPSILON)
        distances = weights["deberta.encoder.rel_embeddings.weight"]
        self.width = distances.shape[1]
        self.heads = self.width // HEAD_WIDTH
        distances = distances - distances.mean(-1, keepdims=True)
        distances = distances / np.sqrt(distances.var(-1, keepdims=True) + NORM_EPSILON)
        scale, shift = self.parameters("deberta.encoder.LayerNorm")
        self.distances = distances * scale + shift
        self.pairs = self.input("pairs", np.int64)
        self.reverse_pairs = self.node("Transpose", self.pairs, perm=[0, 2, 1])
        self.buckets = self.input("first_bucket", np.int64), self.input("end_bucket", np.int64)

    def layer(self, name: str, states: str, *, last: bool) -> str:
        queries, keys = f"{name}.attention.self.query_proj", f"{name}.attention.self.key_proj"
        key = self._heads(keys, states)
        value = self._heads(f"{name}.attention.self.value_proj", states)
        pairs, reverse_pairs = self.pairs, self.reverse_pairs
        if last:
            states = self.node("Slice", states, [0], [1], [0])
            pairs = self.node("Slice", pairs, [0], [1], [1])
            reverse_pairs = self.node("Slice", reverse_pairs, [0], [1], [2])
        query = self._heads(queries, states)
        scores = self.node("MatMul", query, self.node("Transpose", key, perm=[0, 2, 1]))
        scores = self.node("Add", scores, self._by_distance(keys, query, pairs))
        back = self._by_distance(queries, key, reverse_pairs)
        scores = self.node("Add", scores, self.node("Transpose", back, perm=[0, 2, 1]))
        scores = self.node("Mul", scores, np.array((3 * HEAD_WIDTH) ** -0.5, np.float32))
        attended = self.node("MatMul", self.node("Softmax", scores), value)
        attended = self.node("Transpose", attended, perm=[1, 0, 2])
        return self.finish_layer(name, states, self.node("Reshape", attended, [-1, self.width]))

    def _heads(self, name: str, values: str) -> str:
        split = self.node("Reshape", self.linear(name, values), [-1, self.heads, HEAD_WIDTH])
        return self.node("Transpose", split, perm=[1, 0, 2])

    def _by_distance(self, name: str, content: str, pairs: str) -> str:
        weight, bias = self.parameters(name)
        table = (self.distances @ weight.T + bias).reshape(-1, self.heads, HEAD_WIDTH)
        used = self.node("Slice", table.transpose(1, 2, 0), *self.buckets, [2])
        return self.node("GatherElements", self.node("MatMul", content, used), pairs, axis=2)
