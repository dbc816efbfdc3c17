"""Agreement between a teacher and a grader, and tables to print it in."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import f1_score


class LabelMetrics(NamedTuple):
    accuracy: float
    macro_f1: float
    weighted_f1: float


class ScoreMetrics(NamedTuple):
    pearson: float  # NaN when either side is constant.
    rmse: float
    mean_error: float
    bias: float  # Positive when the grader is more generous than the teacher.


def label_metrics(
    true: ArrayLike, predicted: ArrayLike, *, leave_out: Sequence[str] = ()
) -> LabelMetrics:
    """Macro-F1 is the mean over the teacher's labels, except those in `leave_out`."""
    true, predicted = _paired(np.asarray(true), np.asarray(predicted))
    kept = [label for label in np.unique(true) if label not in leave_out]
    macro = f1_score(true, predicted, labels=kept, average="macro")
    weighted = f1_score(true, predicted, average="weighted")
    return LabelMetrics(float(np.mean(true == predicted)), float(macro), float(weighted))


def score_metrics(true: ArrayLike, predicted: ArrayLike) -> ScoreMetrics:
    true, predicted = _paired(np.asarray(true, dtype=float), np.asarray(predicted, dtype=float))
    errors = predicted - true
    varies = np.ptp(true) > 0 and np.ptp(predicted) > 0
    return ScoreMetrics(
        pearson=float(np.corrcoef(true, predicted)[0, 1]) if varies else float("nan"),
        rmse=float(np.sqrt(np.mean(errors**2))),
        mean_error=float(np.abs(errors).mean()),
        bias=float(errors.mean()),
    )


def is_blunder(errors: ArrayLike) -> NDArray[np.bool_]:
    """Whether each is half the points or more."""
    return np.abs(errors) > 0.5 - 1e-6


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Floats get three decimals; NaN and None become a dash."""
    lines = [header, ["---"] * len(header), *([cell(value) for value in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def cell(value: object) -> str:
    if isinstance(value, float | np.floating):
        return "–" if np.isnan(value) else f"{value:.3f}"
    return "–" if value is None else str(value)


def _paired(true: NDArray[Any], predicted: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if true.shape != predicted.shape or not true.size:
        raise ValueError(f"Cannot compare {true.size} marks with {predicted.size} predictions.")
    return true, predicted
