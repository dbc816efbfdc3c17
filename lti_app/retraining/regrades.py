"""What a change of model has left for teachers to confirm."""

from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.models import Answer, Course, Question, Quiz
from lti_app.results.conditions import REGRADABLE, WOULD_MOVE, Applied, Latest, counted_answers


@dataclass(frozen=True)
class WaitingRegrade:
    quiz: Quiz
    # How many grades would change, or None while the answers are being assessed.
    moves: int | None


def waiting_regrades(session: Session, course: Course) -> list[WaitingRegrade]:
    quizzes = select(Quiz).filter_by(course_id=course.id, finalised_at=None).order_by(Quiz.id)
    is_answered = select(Answer.id).where(Answer.question_id == Question.id).exists()
    at_work = set(
        session.scalars(
            select(Question.quiz_id).where(Question.learning_due_at.is_not(None), is_answered)
        )
    )
    found = []
    for quiz in session.scalars(quizzes).all():
        counts = counted_answers(quiz, func.count(), func.count().filter(WOULD_MOVE))
        by_another_model = REGRADABLE & (Latest.model_version != Applied.model_version)
        waiting, moves = session.execute(counts.where(by_another_model)).one()
        if waiting or quiz.id in at_work:
            found.append(WaitingRegrade(quiz, None if quiz.id in at_work else moves))
    return found
