"""How hard each question proved, and how well it told stronger students from weaker ones."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import correlation, fmean

from sqlalchemy.orm import Session

from lti_app.insight.responses import Response, responses_to
from lti_app.models import Question, Quiz, Scoring

MIN_TO_CORRELATE = 10


@dataclass(frozen=True)
class Measures:
    students: int
    # The share of the points that the class lost: from 0 to 1, and higher is harder.
    difficulty: float | None
    # Pearson's r between this question's grade and the grade on the rest of the quiz. None with
    # too few students, no other question, or grades that are all alike.
    discrimination: float | None


def measures_of(session: Session, quiz: Quiz) -> dict[int, Measures]:
    """By question id, from each student's first attempt."""
    return measure(quiz.questions, responses_to(session, quiz))


def measure(
    questions: Sequence[Question], responses: Mapping[int, Sequence[Response]]
) -> dict[int, Measures]:
    grades = {q: {r.attempt_id: r.grade for r in responses[q.id]} for q in questions}
    weights = {q: q.points if q.scoring is Scoring.COUNTED else 0.0 for q in questions}
    earned: dict[int, float] = defaultdict(float)
    possible: dict[int, float] = defaultdict(float)
    for question, by_attempt in grades.items():
        for attempt_id, grade in by_attempt.items():
            earned[attempt_id] += grade * weights[question]
            possible[attempt_id] += weights[question]

    measures = {}
    for question, by_attempt in grades.items():
        weight = weights[question]
        # The question is left out of the total, with which it would otherwise always correlate.
        pairs = [
            (grade, round((earned[attempt_id] - grade * weight) / rest, 9))
            for attempt_id, grade in by_attempt.items()
            if (rest := possible[attempt_id] - weight) > 0
        ]
        difficulty = 1 - fmean(by_attempt.values()) if by_attempt else None
        measures[question.id] = Measures(len(by_attempt), difficulty, _correlation(pairs))
    return measures


def _correlation(pairs: Sequence[tuple[float, float]]) -> float | None:
    own, rest = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if len(pairs) < MIN_TO_CORRELATE or len(set(own)) == 1 or len(set(rest)) == 1:
        return None
    return correlation(own, rest)
