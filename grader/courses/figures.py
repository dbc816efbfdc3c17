"""Agreement between two sets of marks, with intervals. The admin's guide defines each figure."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from grader.scoring.curves import Array

# A value and its 95% interval. A part is None where it is undefined.
Estimate = list[float | None]

_RESAMPLES = 1_000
_SAME_MARK = 0.005
_RELEASE_POINTS = 20


class Resampling:
    """Bootstrap weights. Answers in one group are drawn together."""

    def __init__(self, groups: Sequence[Hashable]) -> None:
        numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
        count = len(numbers)
        drawn = np.random.default_rng(0).multinomial(count, [1 / count] * count, _RESAMPLES)
        # The first row is the sample itself.
        weights = np.vstack([np.ones(count), drawn])[:, [numbers[group] for group in groups]]
        self._weights = weights / weights.sum(axis=1, keepdims=True)

    def means(self, values: Array) -> Array:
        return self._weights @ values


def estimate(values: Array) -> Estimate:
    """From a figure's value in each row of a `Resampling`."""
    resampled = values[1:][np.isfinite(values[1:])]
    if not np.isfinite(values[0]) or not resampled.size:
        return [None, None, None]
    return [round(float(v), 4) for v in (values[0], *np.percentile(resampled, [2.5, 97.5]))]


def agreement(marks: Array, given: Array, resampling: Resampling) -> dict[str, Estimate]:
    """How the `given` marks agree with the teacher's `marks`."""
    mean = resampling.means
    errors = given - marks
    marks_spread, given_spread = (mean(each**2) - mean(each) ** 2 for each in (marks, given))
    shared = mean(marks * given) - mean(marks) * mean(given)
    spreads = np.where(
        np.minimum(marks_spread, given_spread) > 1e-9, marks_spread * given_spread, 0
    )
    figures = {
        "exact": mean((np.abs(errors) < _SAME_MARK).astype(float)),
        # Cohen's quadratic weighted kappa, in the form that needs no fixed set of marks.
        "kappa": _ratio(2 * shared, marks_spread + given_spread + mean(errors) ** 2),
        "correlation": _ratio(shared, np.sqrt(spreads)),
        "error": mean(np.abs(errors)),
        "bias": mean(errors),
    }
    return {name: estimate(values) for name, values in figures.items()}


def confusion(marks: Array, given: Array, steps: int) -> list[list[int]]:
    """Counts, with a row for each step of the teacher's mark and a column for each of the other."""
    counts = np.zeros((steps + 1, steps + 1), dtype=int)
    rows, columns = (np.floor(each * steps + 0.5).astype(int) for each in (marks, given))
    np.add.at(counts, (rows, columns), 1)
    return counts.tolist()


def release_curve(errors: Array, confidence: Array) -> list[list[float]]:
    """The share released and its mean error, as the confidence asked for is lowered."""
    shares = np.linspace(1, 0, _RELEASE_POINTS + 1)[1:]
    thresholds = np.unique(np.quantile(confidence, shares, method="lower"))[::-1]
    return [released(errors, confidence >= threshold) for threshold in thresholds]


def released(errors: Array, is_released: NDArray[np.bool]) -> list[float]:
    error = errors[is_released].mean() if is_released.any() else 0
    return [round(float(is_released.mean()), 4), round(float(error), 4)]


def _ratio(above: Array, below: Array) -> Array:
    return np.divide(above, below, out=np.full_like(above, np.nan), where=below > 1e-9)
