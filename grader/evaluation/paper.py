"""The experiments of Saha et al. (2018), "Sentence Level or Token Level Features for Automatic
Short Answer Grading?: Use Both". Each public function is a benchmark that yields its tables.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from tqdm import tqdm

from grader.evaluation import paper_models as models
from grader.evaluation.datasets import SPLIT_NAMES, SPLITS, DataError, Row, collapse, load
from grader.evaluation.metrics import cell, label_metrics, markdown_table, score_metrics
from grader.evaluation.paper_features import BASELINES, VARIANTS, Features, Indices
from grader.evaluation.paper_figures import TABLE_5, TABLE_6, TABLE_7
from grader.evaluation.paper_models import Labels, Scores
from grader.networks.encoder import Vectors

FOREST_RUNS = 5
SYSTEMS = (*BASELINES, *VARIANTS)
ABLATIONS = {
    "WO": ("overlap",),
    "WO+HoPS": ("overlap", "hops"),
    "WO+POS tag": ("overlap", "tag_overlap"),
    "WO+POS tag+QT": ("overlap", "tag_overlap", "question_type"),
    "WO+HoPSTag": ("overlap", "hops_tag"),
    "WO+HoPSTag+QT": ("overlap", "hops_tag", "question_type"),
}
_LABEL_METRICS = ("Acc", "M-F1", "W-F1")


def scientsbank(
    data: Path, cache: Path | None, word_vectors: Path | None = None, forest_runs: int = FOREST_RUNS
) -> Iterator[str]:
    """Table 5."""
    rows, splits = _read(data, "scientsbank")
    features = Features(rows, cache, word_vectors)
    for ways in (2, 3, 5):
        yield f"SciEntsBank, {ways}-way (the paper's Table 5 in brackets)"
        yield from _classify(features, splits, ways, forest_runs, TABLE_5[ways])


def beetle(
    data: Path, cache: Path | None, word_vectors: Path | None = None, forest_runs: int = FOREST_RUNS
) -> Iterator[str]:
    """Table 5's experiment on a set that the paper leaves out."""
    rows, splits = _read(data, "beetle")
    features = Features(rows, cache, word_vectors)
    for ways in (2, 3, 5):
        yield f"Beetle, {ways}-way"
        yield from _classify(features, splits, ways, forest_runs, {})


def ablation(
    data: Path, cache: Path | None, word_vectors: Path | None = None, forest_runs: int = FOREST_RUNS
) -> Iterator[str]:
    """Table 7, with its labels (correct, partial, incorrect) but on SciEntsBank."""
    rows, splits = _read(data, "scientsbank")
    features = Features(rows, cache, word_vectors)
    train = splits.pop("train")
    labels = np.array([str(row.mark) for row in rows])
    table = []
    for name, blocks in tqdm(ABLATIONS.items(), "Ablation"):
        X = features.token_matrix(blocks)
        runs = [each.predict(X) for each in models.forests(X[train], labels[train], forest_runs)]
        ours = _mean_metrics(labels, runs, splits).ravel()
        table.append([name, X.shape[1], *_beside(ours, TABLE_7[name])])
    yield "SciEntsBank, correct / partial / incorrect (the paper's Table 7 in brackets)"
    yield markdown_table(["Features", "Columns", *_headings(splits)], table)


def mohler(data: Path, cache: Path | None, word_vectors: Path | None = None) -> Iterator[str]:
    """Table 6."""
    rows = load(data, "mohler", "all")
    splits = list(models.assignment_splits([row.assignment for row in rows]))
    if len(splits) < 3:
        raise DataError(f"{data / 'mohler/all.csv'} needs at least three assignments.")
    features = Features(rows, cache, word_vectors)
    scores, top = np.array([row.score for row in rows]), rows[0].max_score
    predicted = {"Full marks": np.full(len(rows), top)}
    for system in tqdm(SYSTEMS, "Mohler"):
        predicted[system] = np.empty(len(rows))
        for train, development, test in splits:
            path = models.ridge_path(features.matrix(system, train), scores, train, top)
            best = models.squared_errors(path, scores, development).argmin()
            predicted[system][test] = path[test, best]
    yield "Mohler, one assignment held out, scores from 0 to 5 (the paper's Table 6 in brackets)"
    yield _score_table(scores, predicted, TABLE_6)


def saf(data: Path, cache: Path | None, word_vectors: Path | None = None) -> Iterator[str]:
    """Table 6's regression on long answers, with the penalty chosen by cross-validation."""
    rows, splits = _read(data, "saf")
    features = Features(rows, cache, word_vectors)
    marks = np.array([row.mark for row in rows])
    train, test = splits["train"], splits["test_ua"]
    predicted = {"Full marks": np.ones(len(test))}
    for system in tqdm(SYSTEMS, "SAF"):
        X = features.matrix(system, train)
        errors = [
            models.squared_errors(models.ridge_path(X, marks, train[fit], 1), marks, train[held])
            for fit, held in models.folds(len(train))
        ]
        best = np.sum(errors, axis=0).argmin()
        predicted[system] = models.ridge_path(X, marks, train, 1)[test, best]
    yield "SAF, unseen answers, marks from 0 to 1"
    yield _score_table(marks[test], predicted, {})


def _read(data: Path, name: str) -> tuple[list[Row], dict[str, Indices]]:
    """All of a set's rows, and which of them each split has."""
    rows: list[Row] = []
    splits = {}
    for split in SPLITS[name]:
        start = len(rows)
        rows += load(data, name, split)
        splits[split] = np.arange(start, len(rows))
    full_marks = [rows[index].mark == 1 for index in splits["train"]]
    if len(full_marks) < models.FOLDS or len(set(full_marks)) < 2:
        raise DataError(
            f"{data / name / 'train.csv'} needs at least {models.FOLDS} answers, "
            "some with full marks and some without."
        )
    return rows, splits


def _classify(
    features: Features,
    splits: dict[str, Indices],
    ways: int,
    forest_runs: int,
    published: dict[str, tuple[float, ...]],
) -> Iterator[str]:
    train = splits["train"]
    tests = {name: rows for name, rows in splits.items() if name != "train"}
    labels = np.array([collapse(row.label, ways) for row in features.rows])
    table, without_non_domain = [], []
    for system in tqdm(SYSTEMS, f"{ways}-way"):
        X = features.matrix(system, train)
        runs = [c.predict(X) for c in _classifiers(system, X[train], labels[train], forest_runs)]
        ours = _mean_metrics(labels, runs, tests).ravel()
        table.append([system, *_beside(ours, published.get(system, ()))])
        macro_f1 = _mean_metrics(labels, runs, tests, leave_out=["non_domain"])[:, 1]
        without_non_domain.append([system, *macro_f1])
    yield markdown_table(["System", *_headings(tests)], table)
    if ways == 5:
        yield "5-way macro-F1 without the `non_domain` class"
        yield markdown_table(["System", *(SPLIT_NAMES[name] for name in tests)], without_non_domain)


def _classifiers(system: str, X: Vectors, y: Labels, forest_runs: int) -> Iterable[Any]:
    if system == "Constant":
        return [DummyClassifier().fit(X, y)]
    if system == "TF":
        return models.forests(X, y, forest_runs)
    return [models.logistic_regression(X, y)]


def _mean_metrics(
    labels: Labels, runs: list[Labels], tests: dict[str, Indices], leave_out: Sequence[str] = ()
) -> Scores:
    """A row of metrics for each test split, averaged over the runs."""
    metrics = [
        [label_metrics(labels[test], run[test], leave_out=leave_out) for test in tests.values()]
        for run in runs
    ]
    return np.mean(metrics, axis=0)


def _headings(tests: Iterable[str]) -> list[str]:
    short = [name.removeprefix("test_").upper() for name in tests]
    return [f"{split} {metric}" for split in short for metric in _LABEL_METRICS]


def _score_table(
    true: Scores, predicted: dict[str, Scores], published: dict[str, tuple[float, float]]
) -> str:
    table = [
        [system, *_beside(score_metrics(true, scores), published.get(system, ()))]
        for system, scores in predicted.items()
    ]
    return markdown_table(["System", "Pearson's r", "RMSE", "Mean error", "Bias"], table)


def _beside(ours: Iterable[float], published: Sequence[float]) -> list[str]:
    """Our figures, the first of them followed by the paper's."""
    cells = [cell(figure) for figure in ours]
    for index, figure in enumerate(published):
        cells[index] += f" ({cell(figure)})"
    return cells
