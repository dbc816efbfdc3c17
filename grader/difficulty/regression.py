"""The logistic regression that combines metrics into one difficulty."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from grader.difficulty.types import MATCHING_METRICS, PARSED_METRICS, Metrics

FORMAT = 1
Array = NDArray[np.float64]


@dataclass(frozen=True)
class Regression:
    """Weights on the logarithms of metrics, each held within the range that it was fitted on."""

    names: list[str]
    lowest: list[float]
    highest: list[float]
    weights: list[float]
    intercept: float

    def predict_proba(self, table: Array) -> Array:
        """For each row of a `table_of` these names."""
        held = np.log1p(np.clip(table, self.lowest, self.highest))
        return 1 / (1 + np.exp(-(held @ self.weights + self.intercept)))

    def probability(self, metrics: Metrics) -> float:
        return float(self.predict_proba(table_of([metrics], self.names))[0])


def table_of(rows: Sequence[Metrics], names: Sequence[str]) -> Array:
    """The entity metrics of an answer that is no entity count as 0."""
    return np.array([[row.get(name, 0) for name in names] for row in rows], float)


def fit(table: Array, labels: NDArray[np.bool_], names: Sequence[str]) -> Regression:
    """The two classes weigh the same, so that 0.5 lies between them however rare one is."""
    from sklearn.linear_model import LogisticRegression

    lowest, highest = np.percentile(table, [0.5, 99.5], axis=0)
    held = np.log1p(np.clip(table, lowest, highest))
    mean, scale = held.mean(axis=0), np.where(highest > lowest, held.std(axis=0), 1)
    model = LogisticRegression(class_weight="balanced", solver="newton-cholesky")
    model.fit((held - mean) / scale, labels)
    weights = model.coef_[0] / scale
    return Regression(
        names=list(names),
        lowest=lowest.round(6).tolist(),
        highest=highest.round(6).tolist(),
        weights=weights.round(6).tolist(),
        intercept=round(float(model.intercept_[0] - weights @ mean), 6),
    )


def shipped_names(*, parsed: bool) -> list[str]:
    """Readability is left out: it says almost nothing of difficulty."""
    names = [*MATCHING_METRICS, "answer_length"]
    return [name for name in names if parsed or name not in PARSED_METRICS]


def file_name(*, parsed: bool) -> str:
    return "with-spacy.json" if parsed else "without-spacy.json"


@cache
def shipped(*, parsed: bool) -> Regression:
    file = files("grader.difficulty") / "data" / file_name(parsed=parsed)
    return Regression(**json.loads(file.read_bytes())["regression"])
