"""A coverage network, which is DeBERTa-v3 with low-rank adapters, written for tuning on a CPU.

It computes what the transformers library does, but skips the distance buckets that a batch does
not use.
"""

import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from grader.networks import deberta
from grader.networks.deberta import HEAD_WIDTH, LAYERS, NORM_EPSILON, WORDS, relative_positions

RANK = 16
_TOKEN_WIDTH = 192
_PRETRAINED_LABELS = ("contradiction", "entailment", "neutral")


class Outputs(NamedTuple):
    whole: Tensor
    as_reference: Tensor
    as_answer: Tensor
    links: Tensor


class TunableNetwork(nn.Module):
    def __init__(self, pretrained: Path, frozen_layers: int) -> None:
        super().__init__()
        self.frozen_layers = frozen_layers
        weights = load_file(pretrained / "model.safetensors")
        self.words = weights.pop(WORDS)
        self.fixed = {name: value.float() for name, value in weights.items()}
        self.tuned: dict[str, nn.Parameter] = {}
        layers = tuple(f"deberta.encoder.layer.{n}." for n in range(frozen_layers, LAYERS))
        for name, value in self.fixed.items():
            if not name.startswith((*layers, "pooler.")):
                continue
            if value.dim() == 1:
                self.tuned[name] = nn.Parameter(value.clone())
            else:
                rows, columns = value.shape
                self.tuned[f"{name}.down"] = nn.Parameter(torch.randn(RANK, columns) / columns**0.5)
                self.tuned[f"{name}.up"] = nn.Parameter(torch.zeros(rows, RANK))
        self._add_outputs(json.loads((pretrained / "config.json").read_text())["label2id"])
        self.registered = nn.ParameterList(self.tuned.values())
        self.distances = self._norm(
            "deberta.encoder", self.fixed["deberta.encoder.rel_embeddings.weight"]
        )
        # Where the processor has them, 16-bit products are twice as fast.
        self.is_half = bool(torch.cpu._is_avx512_bf16_supported())
        if self.is_half:
            self.fixed = {n: v.bfloat16() if v.dim() == 2 else v for n, v in self.fixed.items()}

    def adapter(self) -> dict[str, NDArray[np.float16]]:
        return {name: value.detach().half().numpy() for name, value in self.tuned.items()}

    def load(self, adapter: Path) -> None:
        for name, value in load_file(adapter).items():
            self.tuned[name].data.copy_(value)

    def forward(self, ids: Tensor) -> Outputs:
        """`ids` has a row for each input, in which 0 is padding."""
        pairs, used = relative_positions(ids.shape[1])
        padding = torch.where(ids == 0, -1e4, 0.0)[:, None, None, :]
        places = self.distances[None, used], torch.from_numpy(pairs), padding
        states = [self._norm("deberta.embeddings", self.words[ids].float())]
        with torch.autocast("cpu", enabled=self.is_half):
            for layer in range(LAYERS):
                states.append(self._layer(layer, states[-1], *places))
            pooled = functional.gelu(self._linear("pooler.dense", states[-1][:, 0]))
        both = torch.cat([states[1 + deberta.MIDDLE_LAYER], states[-1]], -1)
        inner = functional.gelu(self._linear("tokens.dense", both))
        return Outputs(
            self._linear("classifier", functional.dropout(pooled.float(), 0.1, self.training)),
            self._linear("tokens.reference", inner),
            self._linear("tokens.answer", inner),
            self._linear("tokens.link", both),
        )

    def _add_outputs(self, label_rows: dict[str, int]) -> None:
        pretrained = self.fixed["classifier.weight"][[label_rows[n] for n in _PRETRAINED_LABELS]]
        outputs = torch.tensor(deberta.FIRST_OUTPUTS) @ pretrained
        self.tuned["classifier.weight"] = nn.Parameter(outputs)
        self.tuned["classifier.bias"] = nn.Parameter(torch.tensor(deberta.FIRST_BIASES))
        shapes = {
            "tokens.dense": (2 * self.words.shape[1], _TOKEN_WIDTH),
            "tokens.reference": (_TOKEN_WIDTH, 3),
            "tokens.answer": (_TOKEN_WIDTH, 3),
            "tokens.link": (2 * self.words.shape[1], deberta.LINK_WIDTH),
        }
        for name, shape in shapes.items():
            for part, value in nn.Linear(*shape).named_parameters():
                self.tuned[f"{name}.{part}"] = value

    def _layer(
        self, layer: int, states: Tensor, distances: Tensor, pairs: Tensor, padding: Tensor
    ) -> Tensor:
        name = f"deberta.encoder.layer.{layer}"

        def heads(part: str, values: Tensor) -> Tensor:
            projected = self._linear(f"{name}.attention.self.{part}_proj", values)
            return projected.unflatten(-1, (-1, HEAD_WIDTH)).transpose(1, 2)

        def by_distance(content: Tensor, part: str, index: Tensor) -> Tensor:
            scores = torch.einsum("bhld,hpd->bhlp", content, heads(part, distances)[0])
            return scores.gather(-1, index.expand(*scores.shape[:2], -1, -1))

        def add(part: str, update: Tensor, values: Tensor) -> Tensor:
            return self._norm(
                f"{name}.{part}", values + self._linear(f"{name}.{part}.dense", update)
            )

        query, key, value = (heads(part, states) for part in ("query", "key", "value"))
        scores = (query @ key.mT).float() + by_distance(query, "key", pairs)
        scores = scores + by_distance(key, "query", pairs.T).mT
        attention = (scores / (3 * HEAD_WIDTH) ** 0.5 + padding).softmax(-1)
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
            result = torch.addmm(result, low, self.tuned[f"{name}.weight.up"].T)
        return result.unflatten(0, values.shape[:-1])

    def _norm(self, name: str, values: Tensor) -> Tensor:
        weight, bias = (self._weights(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return functional.layer_norm(values, weight.shape, weight, bias, NORM_EPSILON)
