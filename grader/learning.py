"""Learns how a teacher's marks differ from the grader's beliefs.

Two ridge regressions do it. The first, over the whole course, learns the teacher's strictness.
The second, for each question, learns what is left: which answers this teacher likes. Both are
solved exactly, so a new mark takes effect in milliseconds.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from grader.evidence import Evidence
from grader.features.extra import WORD_BUCKETS
from grader.head import BLOCKS
from grader.marks import CURVE_LENGTH, Array, curve_of
from grader.text import normalise
from grader.types import Label, MarkedAnswer, Question

# A belief is a curve, then the chances of the three labels that earn nothing.
WRONG_LABELS = (Label.CONTRADICTORY, Label.IRRELEVANT, Label.NON_DOMAIN)
BELIEF_LENGTH = CURVE_LENGTH + len(WRONG_LABELS)

# How far each block may move a belief, against the noise in one mark.
COURSE_FREEDOM = {"one": 0.4, "belief": 0.8, "nearness": 0.4, "extra": 0.6, "state": 0.8}
COURSE_FREEDOM |= {"entailment": 0.03, "ideas": 0.2, "token": 0.15, "meaning": 0.2}
QUESTION_FREEDOM = {"one": 0.5, "belief": 0.25, "extra": 0.2}
QUESTION_FREEDOM |= {"state": 0.5, "meaning": 0.7, "words": 0.7}
_SIZES = BLOCKS | {"one": 1, "belief": 5, "meaning": 384, "words": WORD_BUCKETS}
COURSE_WIDTH = sum(_SIZES[name] for name in COURSE_FREEDOM)
QUESTION_WIDTH = sum(_SIZES[name] for name in QUESTION_FREEDOM)
# The variance of one question's strictness about the course's, against the noise in one mark.
_SHARED_QUIRKS = 0.1


@dataclass(frozen=True)
class Lesson:
    """A marked answer, with what the grader believed of it."""

    marked: MarkedAnswer
    evidence: Evidence
    belief: Array


@dataclass(frozen=True)
class Correction:
    course: Array | None = None
    questions: dict[str, Array] = field(default_factory=dict)

    def apply(self, key: str, evidence: Evidence, belief: Array) -> Array:
        change = np.zeros(BELIEF_LENGTH)
        if self.course is not None:
            change += _features(evidence, belief, COURSE_FREEDOM) @ self.course
        if key in self.questions:
            change += _features(evidence, belief, QUESTION_FREEDOM) @ self.questions[key]
        return belief + change


def question_key(question: Question) -> str:
    text = "\n".join(normalise(part) for part in (question.prompt, *question.references[:1]))
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def learn(lessons: Sequence[Lesson], *, only: str | None = None, fewest: int = 1) -> Correction:
    """`only` names the one question that matters; those with under `fewest` marks are left out."""
    if not lessons:
        return Correction()
    by_question = defaultdict(list)
    rows_of: dict[str, list[int]] = defaultdict(list)
    for row, lesson in enumerate(lessons):
        by_question[lesson.marked.question].append(row)
    for question, rows in by_question.items():
        rows_of[question_key(question)] += rows

    errors = np.array([_taught(lesson) - lesson.belief for lesson in lessons])
    features = np.array([_features(each.evidence, each.belief, COURSE_FREEDOM) for each in lessons])
    course = _ridge(*(_without_quirks(each, rows_of.values()) for each in (features, errors)))
    errors -= features @ course

    questions = {}
    for key, rows in rows_of.items():
        if only in (None, key) and len(rows) >= fewest:
            own = [
                _features(lessons[r].evidence, lessons[r].belief, QUESTION_FREEDOM) for r in rows
            ]
            questions[key] = _ridge_about_the_mean(np.array(own), errors[rows])
    return Correction(course, questions)


def _taught(lesson: Lesson) -> Array:
    label, mark = lesson.marked.label, lesson.marked.mark
    # A mark alone does not say in which way an answer is wrong.
    wrong = [label == each for each in WRONG_LABELS] if label else lesson.belief[CURVE_LENGTH:]
    return np.concatenate([curve_of(mark), wrong])


def _features(evidence: Evidence, belief: Array, freedom: dict[str, float]) -> Array:
    full, some = belief[CURVE_LENGTH - 1], belief[0]
    summary = np.array([full, some - full, 1 - some, belief[CURVE_LENGTH], full * (1 - full)])
    blocks = {"one": np.ones(1), "belief": summary, **evidence.blocks}
    return np.concatenate([blocks[name].astype(float) * size for name, size in freedom.items()])


def _without_quirks(values: Array, questions: Iterable[list[int]]) -> Array:
    """Shrinks each question's mean, so that least squares allows it a random intercept.

    Many marks on one question say much about its answers, and little more about the course.
    """
    values = values.copy()
    for rows in questions:
        values[rows] -= (1 - (1 + _SHARED_QUIRKS * len(rows)) ** -0.5) * values[rows].mean(axis=0)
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
