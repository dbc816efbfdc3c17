"""Ordinal logistic regression: how to shift the odds of curves so that they fit a teacher's marks.

Each feature moves the odds of every level alike, and each level has an intercept of its own. So
a lenient teacher lifts all answers and leaves them in their order, where a sum of probabilities
would have to press them together under 1.
"""

import numpy as np

from grader.scoring.curves import CURVE_LENGTH, Array

# No prediction is surer than this, so a few marks can overturn any.
_MIN_PROBABILITY = 0.01
# A mark's ten levels tell as much as this many independent facts.
_FACTS_IN_A_MARK = 2.0
# Neighbouring levels have much the same intercept.
_LEVELS = np.arange(CURVE_LENGTH)
_LEVEL_BASIS = np.linalg.cholesky(np.exp(-np.abs(_LEVELS[:, None] - _LEVELS) / 4)).T
_MAX_STEPS, _TOLERANCE = 40, 1e-7


def log_odds(curves: Array) -> Array:
    softened = _MIN_PROBABILITY + (1 - 2 * _MIN_PROBABILITY) * curves.clip(0, 1)
    return np.log(softened / (1 - softened))


def shifted(curves: Array, shifts: Array) -> Array:
    """With no shift, a curve is as it was."""
    softened = _logistic(log_odds(curves) + shifts)
    return ((softened - _MIN_PROBABILITY) / (1 - 2 * _MIN_PROBABILITY)).clip(0, 1)


def fit(features: Array, odds: Array, targets: Array, nuisance: Array | None = None) -> Array:
    """Weights that turn features into each level's shift. Their prior is standard normal.

    Column 0 of `features` is the intercept. `nuisance` has features whose weights are not kept.
    """
    centre, level_scale = features[:, 1:].mean(axis=0), features[0, 0]
    columns = [features[:, 1:] - centre, *([] if nuisance is None else [nuisance])]
    weights, intercepts = _newton(np.hstack(columns), odds, targets, level_scale)
    weights = weights[: len(centre)]
    first = (intercepts - centre @ weights) / level_scale
    return np.vstack([first, np.repeat(weights[:, None], CURVE_LENGTH, axis=1)])


def _newton(
    features: Array, offsets: Array, targets: Array, level_scale: float
) -> tuple[Array, Array]:
    """A weight for each feature, and an intercept for each level."""
    rotation = None
    if len(features) < features.shape[1]:  # The weights lie in the span of the examples.
        rotation, triangle = np.linalg.qr(features.T)
        features = triangle.T
    width, basis = features.shape[1], level_scale * _LEVEL_BASIS
    weight = _FACTS_IN_A_MARK / CURVE_LENGTH

    def logits(values: Array) -> Array:
        return offsets + (features @ values[:width])[:, None] + values[width:] @ basis

    def loss(values: Array) -> float:
        each = logits(values)
        return float(weight * (np.logaddexp(0, each) - targets * each).sum() + values @ values / 2)

    values = np.zeros(width + CURVE_LENGTH)
    for _ in range(_MAX_STEPS):
        predicted = _logistic(logits(values))
        errors, spread = weight * (predicted - targets), weight * predicted * (1 - predicted)
        gradient = values + np.append(errors.sum(axis=1) @ features, basis @ errors.sum(axis=0))
        across = features.T @ spread @ basis.T
        hessian = np.block(
            [
                [(features.T * spread.sum(axis=1)) @ features, across],
                [across.T, (basis * spread.sum(axis=0)) @ basis.T],
            ]
        )
        step = np.linalg.solve(hessian + np.eye(len(values)), gradient)
        while step @ gradient > _TOLERANCE and loss(values - step) > loss(values):
            step /= 2  # Newton's step overshoots where the curves are far off.
        values = values - step
        if step @ gradient <= _TOLERANCE:
            break
    weights = values[:width] if rotation is None else rotation @ values[:width]
    return weights, values[width:] @ basis


def _logistic(logits: Array) -> Array:
    return (1 + np.tanh(logits / 2)) / 2
