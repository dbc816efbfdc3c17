"""Work that has failed for a cause that Shortmark did not foresee."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.models.base import Base
from lti_app.models.courses import Course
from lti_app.models.quizzes import Question


class Retry(Base):
    """A roster read, or a question's learning pass, that has begun and has yet to succeed."""

    __tablename__ = "retries"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    # None for the course's roster.
    question_id: Mapped[int | None] = mapped_column(
        ForeignKey("questions.id", ondelete="CASCADE"), unique=True
    )
    failures: Mapped[int] = mapped_column(default=0)
    # Of the latest failure. Never an exception's message, which could quote an answer.
    cause: Mapped[str] = mapped_column(default="")
    # Set while a worker is at it, so that the next can tell if that one died.
    leased_until: Mapped[datetime | None]

    course: Mapped[Course] = relationship()
    question: Mapped[Question | None] = relationship()


class StepFailure(Base):
    """The latest run of exceptions from one of a worker's steps."""

    __tablename__ = "step_failures"

    step: Mapped[str] = mapped_column(unique=True)
    failures: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str] = mapped_column(default="")
    failed_at: Mapped[datetime | None]
