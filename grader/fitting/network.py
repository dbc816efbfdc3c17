"""DeBERTa-v3 with low-rank adapters, written for tuning on one CPU core.

It computes what the transformers library does, but skips the distance buckets that a batch does
not use, and in the last layer every token but the first.
"""

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from grader.networks import deberta
from grader.networks.deberta import HEADS, LAYERS, NORM_EPSILON, WIDTH, relative_positions

FROZEN_LAYERS = 3
RANK = 16


class Network(nn.Module):
    def __init__(self, pretrained: Path) -> None:
        super().__init__()
        self.fixed = load_file(pretrained / "model.safetensors")
        self.tuned: dict[str, nn.Parameter] = {}
        layers = tuple(f"deberta.encoder.layer.{n}." for n in range(FROZEN_LAYERS, LAYERS))
        for name, value in self.fixed.items():
            if not name.startswith((*layers, "pooler.")):
                continue
            if value.dim() == 1:
                self.tuned[name] = nn.Parameter(value.clone())
            else:
                rows, columns = value.shape
                self.tuned[f"{name}.down"] = nn.Parameter(torch.randn(RANK, columns) / columns**0.5)
                self.tuned[f"{name}.up"] = nn.Parameter(torch.zeros(rows, RANK))
        outputs = torch.tensor(deberta.FIRST_OUTPUTS) @ self.fixed["classifier.weight"]
        self.tuned["classifier.weight"] = nn.Parameter(outputs)
        self.tuned["classifier.bias"] = nn.Parameter(torch.tensor(deberta.FIRST_BIASES))
        self.registered = nn.ParameterList(self.tuned.values())
        self.distances = self._norm(
            "deberta.encoder", self.fixed["deberta.encoder.rel_embeddings.weight"]
        )

    def adapter(self) -> dict[str, NDArray[np.float16]]:
        return {name: value.detach().half().numpy() for name, value in self.tuned.items()}

    def forward(self, ids: Tensor) -> Tensor:
        """Six logits for each row of token ids, in which 0 is padding."""
        pairs, used = relative_positions(ids.shape[1])
        padding = torch.where(ids == 0, -1e4, 0.0)[:, None, None, :]
        words = self.fixed["deberta.embeddings.word_embeddings.weight"][ids]
        states = self._norm("deberta.embeddings", words)
        for layer in range(LAYERS):
            states = self._layer(
                layer, states, self.distances[None, used], torch.from_numpy(pairs), padding
            )
        pooled = functional.gelu(self._linear("pooler.dense", states[:, 0]))
        return self._linear("classifier", functional.dropout(pooled, 0.1, self.training))

    def _layer(
        self, layer: int, states: Tensor, distances: Tensor, pairs: Tensor, padding: Tensor
    ) -> Tensor:
        name = f"deberta.encoder.layer.{layer}"

        def heads(part: str, values: Tensor) -> Tensor:
            projected = self._linear(f"{name}.attention.self.{part}_proj", values)
            return projected.unflatten(-1, (HEADS, -1)).transpose(1, 2)

        def by_distance(content: Tensor, part: str, index: Tensor) -> Tensor:
            scores = torch.einsum("bhld,hpd->bhlp", content, heads(part, distances)[0])
            return scores.gather(-1, index.expand(*scores.shape[:2], -1, -1))

        def add(part: str, update: Tensor, values: Tensor) -> Tensor:
            update = self._linear(f"{name}.{part}.dense", update)
            update = functional.dropout(update, 0.1, self.training and layer >= FROZEN_LAYERS)
            return self._norm(f"{name}.{part}", values + update)

        key, value = heads("key", states), heads("value", states)
        if layer == LAYERS - 1:
            states, pairs = states[:, :1], pairs[:1]
        query = heads("query", states)
        scores = query @ key.mT + by_distance(query, "key", pairs)
        scores = scores + by_distance(key, "query", pairs.T).mT
        attention = (scores / (3 * WIDTH / HEADS) ** 0.5 + padding).softmax(-1)
        states = add("attention.output", (attention @ value).transpose(1, 2).flatten(2), states)
        inner = functional.gelu(self._linear(f"{name}.intermediate.dense", states))
        return add("output", inner, states)

    def _weights(self, name: str) -> Tensor:
        return self.tuned[name] if name in self.tuned else self.fixed[name]

    def _linear(self, name: str, values: Tensor) -> Tensor:
        flat = values.reshape(-1, values.shape[-1])
        result = functional.linear(
            flat, self._weights(f"{name}.weight"), self._weights(f"{name}.bias")
        )
        if f"{name}.weight.up" in self.tuned:
            low = flat @ self.tuned[f"{name}.weight.down"].T
            result = result.addmm_(low, self.tuned[f"{name}.weight.up"].T)
        return result.unflatten(0, values.shape[:-1])

    def _norm(self, name: str, values: Tensor) -> Tensor:
        weight, bias = (self._weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return functional.layer_norm(values, (WIDTH,), weight, bias, NORM_EPSILON)
