"""The paper's classifiers and regression, with their settings chosen on training rows only."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import KFold

from grader.evaluation.paper_features import Indices
from grader.networks.encoder import Vectors

Labels = NDArray[np.str_]
Scores = NDArray[np.float64]

FOLDS = 5
TREES = 100
C_GRID = (0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
RIDGE_PENALTIES = np.array([0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0])


def folds(size: int) -> list[tuple[Indices, Indices]]:
    return list(KFold(FOLDS, shuffle=True, random_state=0).split(np.arange(size)))


def assignment_splits(assignments: Sequence[str]) -> Iterator[tuple[Indices, Indices, Indices]]:
    """Training, development and test rows: each assignment is tested, and the next one develops."""
    names = list(dict.fromkeys(assignments))
    of_row = np.array(assignments)
    for name, following in zip(names, [*names[1:], names[0]], strict=True):
        test, development = of_row == name, of_row == following
        train = ~(test | development)
        yield np.flatnonzero(train), np.flatnonzero(development), np.flatnonzero(test)


def forests(X: Vectors, y: Labels, runs: int) -> Iterator[RandomForestClassifier]:
    for seed in range(runs):
        yield RandomForestClassifier(TREES, random_state=seed).fit(X, y)


def logistic_regression(X: Vectors, y: Labels) -> LogisticRegression:
    """Relax the penalty until cross-validated accuracy falls, then fit on every row.

    Each fold starts from its last solution, and the slow, overfitted end of the grid is skipped.
    """
    splits = [(fit, held) for fit, held in folds(len(y)) if len(set(y[fit])) > 1]
    models = [LogisticRegression(max_iter=1000, warm_start=True) for _ in splits]
    best_c, best_right = C_GRID[0], -1
    for c in C_GRID:
        right = sum(
            int(np.sum(model.set_params(C=c).fit(X[fit], y[fit]).predict(X[held]) == y[held]))
            for model, (fit, held) in zip(models, splits, strict=True)
        )
        if right < best_right:
            break
        best_c, best_right = c, right
    return LogisticRegression(C=best_c, max_iter=1000).fit(X, y)


def ridge_path(X: Vectors, y: Scores, train: Indices, top: float) -> Scores:
    """Every row's prediction, from 0 to `top`, with a column for each penalty."""
    targets = np.tile(y[train, None], len(RIDGE_PENALTIES))
    return Ridge(alpha=RIDGE_PENALTIES).fit(X[train], targets).predict(X).clip(0, top)


def squared_errors(path: Scores, y: Scores, rows: Indices) -> Scores:
    return np.sum((path[rows] - y[rows, None]) ** 2, axis=0)
