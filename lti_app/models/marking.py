"""How markers work through a question's answers."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.assessments import Assessment
from lti_app.models.attempts import Answer
from lti_app.models.base import Base


class RandomCheck(Base):
    """An answer that is drawn at random, to be marked blind.

    Other marks lean toward the hard answers, so only these measure the grader fairly.
    """

    __tablename__ = "sampled_answers"

    answer_id: Mapped[int] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), unique=True
    )
    # What the grader said when the answer was drawn, before anyone had marked it.
    assessment_id: Mapped[int] = mapped_column(ForeignKey("assessments.id", ondelete="CASCADE"))
    drawn_at: Mapped[datetime] = mapped_column(default=now)

    answer: Mapped[Answer] = relationship()
    assessment: Mapped[Assessment] = relationship()


class Turn(Base):
    """The queue served this answer to this marker."""

    __tablename__ = "turns"
    __table_args__ = (UniqueConstraint("question_id", "marker_id", "answer_id"),)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"))
    marker_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))
    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id", ondelete="CASCADE"))
    served_at: Mapped[datetime] = mapped_column(default=now)
    skipped: Mapped[bool] = mapped_column(default=False)


class Portion(Base):
    """This marker is one of those between whom a quiz's queues are divided."""

    __tablename__ = "portions"
    __table_args__ = (UniqueConstraint("quiz_id", "marker_id"),)

    quiz_id: Mapped[int] = mapped_column(ForeignKey("quizzes.id", ondelete="CASCADE"))
    marker_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))


class MarkerPreferences(Base):
    __tablename__ = "marker_preferences"

    marker_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), unique=True)
    hides_names: Mapped[bool] = mapped_column(default=False)
    uses_shortcuts: Mapped[bool] = mapped_column(default=True)
