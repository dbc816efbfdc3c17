"""What a change of model has left for teachers to confirm."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.grades.conditions import (
    REGRADABLE,
    UNMARKED,
    WOULD_MOVE,
    Applied,
    Latest,
    counted_answers,
)
from lti_app.models import Course, Question, Quiz


@dataclass(frozen=True)
class WaitingRegrade:
    quiz: Quiz
    # How many grades would change, or None while the answers are being assessed.
    moves: int | None


def waiting_regrades(session: Session, course: Course, model_name: str) -> list[WaitingRegrade]:
    """`model_name` is that of the model that grades the course now."""
    quizzes = select(Quiz).filter_by(course_id=course.id, finalised_at=None).order_by(Quiz.id)
    is_due = UNMARKED & (Latest.model_version != model_name) & Question.learning_due_at.is_not(None)
    waits = REGRADABLE & (Latest.model_version != Applied.model_version)
    counts = [func.count().filter(condition) for condition in (is_due, waits, waits & WOULD_MOVE)]
    found = []
    for quiz in session.scalars(quizzes).all():
        due, waiting, moves = session.execute(counted_answers(quiz, *counts)).one()
        if due or waiting:
            found.append(WaitingRegrade(quiz, None if due else moves))
    return found
