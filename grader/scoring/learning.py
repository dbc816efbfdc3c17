"""Learns how a teacher's marks differ from the grader's predictions.

Two ridge regressions do it. The first, over the whole course, learns the teacher's strictness.
The second, for each question, learns what is left: which answers this teacher likes. Both are
solved exactly, so a new mark takes effect in milliseconds.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from grader.evidence.readers import Reader
from grader.evidence.types import Evidence
from grader.scoring.curves import CURVE_LENGTH, Array, curve_of
from grader.text.tokenising import normalise
from grader.types import Label, MarkedAnswer, Question

# A prediction is a curve, then the probabilities of the three labels that earn nothing.
WRONG_LABELS = (Label.CONTRADICTORY, Label.IRRELEVANT, Label.NON_DOMAIN)
PREDICTION_LENGTH = CURVE_LENGTH + len(WRONG_LABELS)

_OWN_BLOCK_SIZES = {"intercept": 1, "prediction": 5}
# The variance of one question's strictness about the course's, against the noise in one mark.
_QUESTION_VARIANCE = 0.1


@dataclass(frozen=True)
class TrainingExample:
    """A marked answer, with what was predicted of it."""

    marked: MarkedAnswer
    evidence: Evidence
    prediction: Array


@dataclass(frozen=True)
class Correction:
    reader: Reader
    course: Array | None = None
    questions: dict[str, Array] = field(default_factory=dict)

    def apply(self, key: str, evidence: Evidence, prediction: Array) -> Array:
        change = np.zeros(PREDICTION_LENGTH)
        if self.course is not None:
            change += _features(evidence, prediction, self.reader.course_prior_scale) @ self.course
        if key in self.questions:
            scales = self.reader.question_prior_scale
            change += _features(evidence, prediction, scales) @ self.questions[key]
        return prediction + change


def question_key(question: Question) -> str:
    text = "\n".join(normalise(part) for part in (question.prompt, *question.references[:1]))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def by_question(marked: Sequence[MarkedAnswer]) -> dict[Question, list[int]]:
    rows = defaultdict(list)
    for row, each in enumerate(marked):
        rows[each.question].append(row)
    return rows


def learn(
    reader: Reader,
    examples: Sequence[TrainingExample],
    *,
    only: str | None = None,
    min_marks: int = 1,
) -> Correction:
    """`only` names the one question that matters; those with under `min_marks` are left out."""
    if not examples:
        return Correction(reader)
    rows_of: dict[str, list[int]] = defaultdict(list)
    for question, rows in by_question([example.marked for example in examples]).items():
        rows_of[question_key(question)] += rows

    errors = np.array([_target(example) - example.prediction for example in examples])
    features = _matrix(examples, reader.course_prior_scale)
    course = _ridge(*(_shrink_question_means(x, rows_of.values()) for x in (features, errors)))
    errors -= features @ course

    questions = {}
    for key, rows in rows_of.items():
        if only in (None, key) and len(rows) >= min_marks:
            own = _matrix([examples[row] for row in rows], reader.question_prior_scale)
            questions[key] = _ridge_about_the_mean(own, errors[rows])
    return Correction(reader, course, questions)


def _target(example: TrainingExample) -> Array:
    label, mark = example.marked.label, example.marked.mark
    # A mark alone does not say in which way an answer is wrong.
    wrong = [label == each for each in WRONG_LABELS] if label else example.prediction[CURVE_LENGTH:]
    return np.concatenate([curve_of(mark), wrong])


def width(reader: Reader, scales: Mapping[str, float]) -> int:
    return sum({**reader.block_sizes, **_OWN_BLOCK_SIZES}[name] for name in scales)


def _matrix(examples: Sequence[TrainingExample], scales: Mapping[str, float]) -> Array:
    return np.array([_features(each.evidence, each.prediction, scales) for each in examples])


def _features(evidence: Evidence, prediction: Array, scales: Mapping[str, float]) -> Array:
    full, some = prediction[CURVE_LENGTH - 1], prediction[0]
    summary = np.array([full, some - full, 1 - some, prediction[CURVE_LENGTH], full * (1 - full)])
    blocks = {"intercept": np.ones(1), "prediction": summary, **evidence.blocks}
    return np.concatenate([blocks[name].astype(float) * size for name, size in scales.items()])


def _shrink_question_means(values: Array, questions: Iterable[list[int]]) -> Array:
    """Shrinks each question's mean, so that least squares allows it a random intercept.

    Many marks on one question say much about its answers, and little more about the course.
    """
    values = values.copy()
    for rows in questions:
        shrinkage = 1 - (1 + _QUESTION_VARIANCE * len(rows)) ** -0.5
        values[rows] -= shrinkage * values[rows].mean(axis=0)
    return values


def _ridge_about_the_mean(features: Array, targets: Array) -> Array:
    """What all of a question's answers have in common is left to the intercept, in column 0."""
    centre = np.append(0, features[:, 1:].mean(axis=0))
    weights = _ridge(features - centre, targets)
    weights[0] -= centre @ weights / features[0, 0]
    return weights


def _ridge(features: Array, targets: Array) -> Array:
    count, width = features.shape
    if count < width:
        return features.T @ np.linalg.solve(features @ features.T + np.eye(count), targets)
    weights = np.linalg.solve(features.T @ features + np.eye(width), features.T @ targets)
    return weights.astype(float)
