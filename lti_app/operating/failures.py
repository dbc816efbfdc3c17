"""Work that keeps failing for an unforeseen cause, for those who can mend it or ask again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy import ColumnElement, select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.retries import GIVEN_UP, MAX_FAILURES
from lti_app.db.rows import get_or_create
from lti_app.models import Course, Question, Quiz, Retry, StepFailure

# Longer than the wait between two tries at anything, tidying included.
RECENT = timedelta(minutes=15)


def given_up(session: Session, *conditions: ColumnElement[bool]) -> Sequence[Retry]:
    """The conditions may be on Course."""
    query = select(Retry).join(Course).where(GIVEN_UP, *conditions)
    return session.scalars(query.order_by(Retry.id)).all()


def unlearnt_questions(session: Session, quiz: Quiz) -> list[int]:
    """The numbers of the questions whose learning was given up, and is not being tried again."""
    query = select(Question.id).join(Retry).where(GIVEN_UP, Question.learning_due_at.is_(None))
    ids = set(session.scalars(query.where(Question.quiz_id == quiz.id)))
    return [number for number, question in enumerate(quiz.questions, 1) if question.id in ids]


def describe(retry: Retry) -> str:
    if retry.question is None:
        return "Reading the roster"
    quiz = retry.question.quiz
    return f"Relearning question {quiz.questions.index(retry.question) + 1} of {quiz.title}"


@contextmanager
def noting_failure(database: Database, step: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The database may be the cause, and the log gets the exception either way.
        with suppress(SQLAlchemyError), database.begin() as session:
            run = get_or_create(session, StepFailure, step=step)
            goes_on = run.failed_at is not None and now() - run.failed_at < RECENT
            run.failures = run.failures + 1 if goes_on else 1
            run.cause, run.failed_at = type(error).__name__, now()
        raise


def failing_steps(session: Session) -> Sequence[StepFailure]:
    is_failing = (StepFailure.failures >= MAX_FAILURES) & (StepFailure.failed_at > now() - RECENT)
    return session.scalars(select(StepFailure).where(is_failing).order_by(StepFailure.step)).all()
