"""Learns how a teacher's marks differ from the grader's predictions.

Two regressions do it. The first, over the whole course, learns the teacher's strictness. The
second, for each question, learns what is left: which answers this teacher likes. A new mark takes
effect in milliseconds. They are ordinal if the reader `corrects_odds`, and otherwise ridge.
"""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from grader.evidence.readers import Reader
from grader.evidence.types import Evidence
from grader.scoring import ordinal, ridge
from grader.scoring.curves import CURVE_LENGTH, Array, curve_of
from grader.text.tokenising import normalise
from grader.types import Label, MarkedAnswer, Question

# A prediction is a curve, then the probabilities of the three labels that earn nothing.
WRONG_LABELS = (Label.CONTRADICTORY, Label.IRRELEVANT, Label.NON_DOMAIN)
PREDICTION_LENGTH = CURVE_LENGTH + len(WRONG_LABELS)

_OWN_BLOCK_SIZES = {"intercept": 1, "prediction": 5, "log_odds": 1}
# The spread of one question's strictness about the course's, in log-odds.
_QUESTION_SCALE = 0.6
# With marks on this many questions, the course's weights have half their prior variance.
_FEW_QUESTIONS = 8
# Probabilities move less than log-odds do, so their features are this much smaller.
_PROBABILITY_SCALE = 0.25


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
        if self.course is None and key not in self.questions:
            return prediction
        change = np.zeros(PREDICTION_LENGTH)
        if self.course is not None:
            change += _features(evidence, prediction, self.reader.course_prior_scale) @ self.course
        if key in self.questions:
            scales = self.reader.question_prior_scale
            change += _features(evidence, prediction, scales) @ self.questions[key]
        corrected = prediction + change
        if self.reader.corrects_odds:
            corrected[:CURVE_LENGTH] = ordinal.shifted(
                prediction[:CURVE_LENGTH], change[:CURVE_LENGTH]
            )
        return corrected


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

    predictions = np.array([example.prediction for example in examples])
    targets = np.array([*map(_target, examples)])
    features = _matrix(examples, reader.course_prior_scale)
    course = _fit_course(reader, features, predictions, targets, [*rows_of.values()])
    changes = features @ course

    questions = {}
    for key, rows in rows_of.items():
        if only in (None, key) and len(rows) >= min_marks:
            own = _matrix([examples[row] for row in rows], reader.question_prior_scale)
            questions[key] = _fit_question(
                reader, own, predictions[rows], changes[rows], targets[rows]
            )
    return Correction(reader, course, questions)


def _fit_course(
    reader: Reader, features: Array, predictions: Array, targets: Array, questions: list[list[int]]
) -> Array:
    if not reader.corrects_odds:
        return ridge.fit_course(features, targets - predictions, questions)
    # Many marks on one question say much about its answers, and little more about the course.
    of_question = np.zeros((len(features), len(questions)))
    for column, rows in enumerate(questions):
        of_question[rows, column] = _QUESTION_SCALE
    # What marks on few questions have in common may be true of those questions alone.
    variance = len(questions) / (len(questions) + _FEW_QUESTIONS)
    shrinkage = np.full(features.shape[1], variance**0.5)
    shrinkage[0] = 1
    features = features * shrinkage
    odds, curves = ordinal.log_odds(predictions[:, :CURVE_LENGTH]), targets[:, :CURVE_LENGTH]
    errors = (targets - predictions)[:, CURVE_LENGTH:]
    labels = _PROBABILITY_SCALE * ridge.fit_course(_PROBABILITY_SCALE * features, errors, questions)
    return shrinkage[:, None] * np.hstack(
        [ordinal.fit(features, odds, curves, of_question), labels]
    )


def _fit_question(
    reader: Reader, features: Array, predictions: Array, changes: Array, targets: Array
) -> Array:
    """`changes` are those that the course's regression makes."""
    errors = targets - predictions - changes
    if not reader.corrects_odds:
        return ridge.fit_question(features, errors)
    odds = (ordinal.log_odds(predictions) + changes)[:, :CURVE_LENGTH]
    labels = ridge.fit_question(_PROBABILITY_SCALE * features, errors[:, CURVE_LENGTH:])
    curves = ordinal.fit(features, odds, targets[:, :CURVE_LENGTH])
    return np.hstack([curves, _PROBABILITY_SCALE * labels])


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
    odds = ordinal.log_odds(prediction[:CURVE_LENGTH]).mean(keepdims=True)
    blocks = {"intercept": np.ones(1), "prediction": summary, "log_odds": odds, **evidence.blocks}
    return np.concatenate([blocks[name].astype(float) * size for name, size in scales.items()])
