"""Ridge regression on marks that come in groups, one for each question. Solved exactly."""

from collections.abc import Sequence

import numpy as np

from grader.scoring.curves import Array

# The variance of one question's strictness about the course's, against the noise in one mark.
_QUESTION_VARIANCE = 0.1


def fit_course(features: Array, targets: Array, questions: Sequence[list[int]]) -> Array:
    return _ridge(*(_shrink_question_means(each, questions) for each in (features, targets)))


def fit_question(features: Array, targets: Array) -> Array:
    """What all of a question's answers have in common is left to the intercept, in column 0."""
    centre = np.append(0, features[:, 1:].mean(axis=0))
    weights = _ridge(features - centre, targets)
    weights[0] -= centre @ weights / features[0, 0]
    return weights


def _shrink_question_means(values: Array, questions: Sequence[list[int]]) -> Array:
    """Shrinks each question's mean, so that least squares allows it a random intercept.

    Many marks on one question say much about its answers, and little more about the course.
    """
    values = values.copy()
    for rows in questions:
        shrinkage = 1 - (1 + _QUESTION_VARIANCE * len(rows)) ** -0.5
        values[rows] -= shrinkage * values[rows].mean(axis=0)
    return values


def _ridge(features: Array, targets: Array) -> Array:
    count, width = features.shape
    if count < width:
        return features.T @ np.linalg.solve(features @ features.T + np.eye(count), targets)
    weights = np.linalg.solve(features.T @ features + np.eye(width), features.T @ targets)
    return weights.astype(float)
