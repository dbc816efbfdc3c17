"""Predictions about a mark, and the choice of one mark from them.

A curve holds the probabilities that the teacher would give at least 0.1, 0.2, … 1. Curves can be
added and averaged, so the same ones serve teachers who mark in halves and in tenths.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from grader.scoring.rubric import on_step

Array = NDArray[np.float64]

LEVELS = np.linspace(0, 1, 11)
CURVE_LENGTH = len(LEVELS) - 1
DEFAULT_STEP = 0.5
_STEPS = (2, 3, 4, 5, 6, 8, 10, 12, 20)
_STEP_TOLERANCE, _MIN_SHARE_FOR_A_HABIT = 0.007, 0.9
# How far the strictest setting lowers the log-odds of every level.
_LOG_ODDS_PER_STRICTNESS = 1.5
# Being half the points out is worse than its size alone: it is what a student appeals.
_BLUNDER_COST = 1.0
_ROUNDING = 1e-6


def curve_of(marks: ArrayLike) -> Array:
    """The curve of each certain mark."""
    return np.clip(CURVE_LENGTH * np.asarray(marks)[..., None] - np.arange(CURVE_LENGTH), 0, 1)


def make_monotonic(curve: Array) -> Array:
    """The nearest thing to a curve, after corrections have bent it out of shape."""
    return np.sort(curve.clip(0, 1))[..., ::-1]


def with_strictness(curve: Array, strictness: float) -> Array:
    odds = math.exp(-_LOG_ODDS_PER_STRICTNESS * strictness)
    return curve * odds / (curve * odds + 1 - curve)


def probability_near(curve: Array, marks: ArrayLike) -> Array:
    """For each mark, the probability that the teacher's is less than half the points away."""
    return (_distances(marks) < 0.5 - _ROUNDING) @ probabilities(curve)


def expected_error(curve: Array, marks: ArrayLike) -> Array:
    """For each mark, the mean of its distance from the teacher's."""
    return _distances(marks) @ probabilities(curve)


def best_mark(curve: Array, choices: Sequence[float], *, by_ideas: bool) -> float:
    cost = expected_error(curve, choices)
    # Between right and wrong, half marks have the least expected error and are surely a blunder.
    if len(choices) <= 3 and not by_ideas:
        cost -= _BLUNDER_COST * probability_near(curve, choices)
    return choices[int(cost.argmin())]


def steps(step: float) -> list[float]:
    return sorted({on_step(count * step, step) for count in range(math.ceil(1 / step))} | {1.0})


def nearest_mark(curve: Array, choices: Sequence[float]) -> float:
    """The mark whose own curve is most like this one. It can tell marks within one tenth apart."""
    return choices[int(((curve_of(choices) - curve) ** 2).sum(axis=1).argmin())]


def question_step(marks: Sequence[float]) -> float:
    """The step that all of a question's marks lie on, or else tenths."""
    return _step_of(marks, share=1.0) or 1 / CURVE_LENGTH


def course_step(marks: Sequence[float]) -> float:
    """The step that a teacher marks in as a habit."""
    return _step_of(marks, share=_MIN_SHARE_FOR_A_HABIT) or DEFAULT_STEP


def _step_of(marks: Sequence[float], *, share: float) -> float | None:
    """The coarsest step that this share of the marks lie on, allowing for 0.33 and 0.88."""
    values = np.array(marks)
    for count in _STEPS:
        is_on_step = np.abs(values - np.round(values * count) / count) < _STEP_TOLERANCE
        if not marks or np.mean(is_on_step) >= share:
            return 1 / count
    return None


def probabilities(curve: Array) -> Array:
    """The probability of each level."""
    return np.concatenate([[1], curve]) - np.concatenate([curve, [0]])


def from_probabilities(of_levels: Array) -> Array:
    return (1 - of_levels.cumsum()[:-1]).clip(0, 1)


def _distances(marks: ArrayLike) -> Array:
    return np.abs(np.asarray(marks)[..., None] - LEVELS)
