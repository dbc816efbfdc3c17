"""How far the marking of a quiz has come, and what is left before it can stop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlalchemy import func
from sqlalchemy.orm import Session

from grader.stopping.plan import Plan
from lti_app.grades.conditions import FLAGGED, UNMARKED, WOULD_MOVE, Applied, select_answers
from lti_app.marking.plans import plan_of
from lti_app.models import Answer, Question, Quiz, Scoring

# A third of the points can be typed only as 0.33.
TYPED_ROUNDING = 0.007


class Stage(StrEnum):
    NO_ANSWERS = "no_answers"
    READING = "reading"
    MARKING = "marking"
    LEARNING = "learning"
    # The grader's newest marks are within the tolerance, but those in force may not be.
    REGRADING = "regrading"
    DONE = "done"


@dataclass(frozen=True)
class QuestionProgress:
    question: Question
    answers: int = 0
    marked: int = 0
    flagged: int = 0
    unassessed: int = 0
    # Grades that would now be given differently, and that wait for a regrade.
    outdated: int = 0

    @property
    def counts(self) -> bool:
        return self.question.scoring is Scoring.COUNTED


@dataclass(frozen=True)
class MarkingProgress:
    quiz: Quiz
    questions: list[QuestionProgress]
    plan: Plan

    def total(self, name: str) -> int:
        """Of one of the counts, over the questions that enter totals."""
        return sum(getattr(each, name) for each in self.questions if each.counts)

    @property
    def stage(self) -> Stage:
        if not any(each.answers for each in self.questions):
            return Stage.NO_ANSWERS
        if self.total("unassessed"):
            return Stage.READING
        if not self.plan.is_done:
            return Stage.MARKING
        if self.plan.open and any(each.question.learning_due_at for each in self.questions):
            return Stage.LEARNING
        return Stage.REGRADING if self.total("outdated") else Stage.DONE

    @property
    def marks_left(self) -> int:
        """As roughly as it is known."""
        left = self.plan.marks_left
        return left if left < 15 or self.plan.is_all_to_be_marked else 5 * round(left / 5)

    @property
    def bound_in_points(self) -> float:
        """Rounded up, to tenths unless it is smaller."""
        points = self.plan.bound * self.quiz.points
        scale = 10 if points >= 0.5 else 100
        return math.ceil(points * scale) / scale

    @property
    def checks(self) -> list[float]:
        """For each random check, how far the teacher's mark was from the grader's."""
        return [
            distance if (distance := abs(each.grade - each.suggested)) > TYPED_ROUNDING else 0.0
            for each in self.plan.entries
            if each.is_check and each.teachers_mark is not None and each.expected_error
        ]


def progress_of(session: Session, quiz: Quiz) -> MarkingProgress:
    return MarkingProgress(quiz, _counts(session, quiz.questions), plan_of(session, quiz).plan)


def _counts(session: Session, questions: Sequence[Question]) -> list[QuestionProgress]:
    rows = session.execute(
        select_answers(
            Answer.question_id,
            func.count(),
            func.count(Answer.mark_id),
            func.count().filter(FLAGGED),
            func.count().filter(UNMARKED & Answer.latest_id.is_(None)),
            func.count().filter(WOULD_MOVE),
        )
        .outerjoin(Applied, Answer.assessment_id == Applied.id)
        .outerjoin(Answer.mark)
        .where(Answer.question_id.in_([question.id for question in questions]))
        .group_by(Answer.question_id)
    )
    counts = {row[0]: row[1:] for row in rows}
    return [QuestionProgress(question, *counts.get(question.id, ())) for question in questions]
