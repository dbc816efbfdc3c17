"""The layers that the sentence encoder and DeBERTa are both made of."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Weights = Mapping[str, NDArray[Any]]


class Graph:
    """Collects nodes. Methods take and return the names of values."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self.weights = weights
        self.epsilon = epsilon
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, kind: type[np.generic]) -> str:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, None))
        return name

    def node(self, operation: str, *inputs: str | list[int] | NDArray[Any], **settings: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = np.array(value, np.int64) if isinstance(value, list) else value
                value = f"constant{len(self._constants)}"
                self._constants.append(numpy_helper.from_array(array, value))
            names.append(value)
        output = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operation, names, [output], **settings))
        return output

    def parameters(self, name: str) -> tuple[NDArray[Any], NDArray[Any]]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def norm(self, name: str, values: str) -> str:
        parameters = self.parameters(f"{name}.LayerNorm")
        return self.node("LayerNormalization", values, *parameters, epsilon=self.epsilon)

    def linear(self, name: str, values: str) -> str:
        weight, bias = self.parameters(name)
        return self.node("Add", self.node("MatMul", values, weight.T), bias)

    def finish_layer(self, name: str, states: str, attended: str) -> str:
        """What follows attention, which is the same in BERT and DeBERTa."""
        update = self.linear(f"{name}.attention.output.dense", attended)
        states = self.norm(f"{name}.attention.output", self.node("Add", states, update))
        inner = self.node("Gelu", self.linear(f"{name}.intermediate.dense", states))
        update = self.linear(f"{name}.output.dense", inner)
        return self.norm(f"{name}.output", self.node("Add", states, update))

    def serialise(self, *outputs: str) -> bytes:
        results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes, "network", self._inputs, results, self._constants)
        operators = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(graph, opset_imports=operators, ir_version=9).SerializeToString()


class Int8Graph(Graph):
    """A graph whose linear layers multiply whole numbers.

    Each token is scaled by its own largest value. That loses half as much as one scale for the
    whole input, and keeps a result from depending on the rest of its batch.
    """

    def linear(self, name: str, values: str) -> str:
        weight, bias = self.parameters(name)
        # Seven bits, as eight can overflow on processors without VNNI.
        scale = np.abs(weight).max(axis=1) / 63
        whole = np.round(weight.T / scale).astype(np.int8)
        step, zero = np.array(1 / 127, np.float32), np.array(128, np.uint8)
        largest = self.node("ReduceMax", self.node("Abs", values), [-1])
        rounded = self.node("QuantizeLinear", self.node("Div", values, largest), step, zero)
        product = self.node(
            "MatMulIntegerToFloat", rounded, whole, step, scale, zero, domain="com.microsoft"
        )
        return self.node("Add", self.node("Mul", product, largest), bias)
