from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.core.clock import now
from lti_app.models.base import Base


class AnswerTry(Base):
    """An answer that a student has checked before submitting. It is no part of any grade."""

    __tablename__ = "answer_tries"
    __table_args__ = (
        UniqueConstraint("participant_id", "question_id", "attempt_number", "number"),
    )

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id", ondelete="CASCADE"))
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"))
    wording_id: Mapped[int] = mapped_column(ForeignKey("wordings.id", ondelete="CASCADE"))
    attempt_number: Mapped[int]
    # Counts from 1, for each question in each attempt.
    number: Mapped[int]
    text: Mapped[str]

    # When a worker may next take it; None once it is assessed.
    due_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    grading_tries: Mapped[int] = mapped_column(default=0)
    # An Assessment's columns.
    assessment: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
