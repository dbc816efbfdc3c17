from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.core.clock import now
from lti_app.models.base import Base


class Trial(Base):
    """An answer that an author tries on a question, which need not be saved."""

    __tablename__ = "trials"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    author_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"))
    # Where the form came from. The saved question's marks apply.
    quiz_id: Mapped[int | None] = mapped_column(ForeignKey("quizzes.id", ondelete="SET NULL"))
    question_id: Mapped[int | None] = mapped_column(ForeignKey("questions.id", ondelete="SET NULL"))
    # A Wording's columns, as they stood in the form.
    wording: Mapped[dict[str, Any]] = mapped_column(JSON)
    points: Mapped[float]
    text: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    # When a worker may next take it; None once it is assessed.
    due_at: Mapped[datetime | None] = mapped_column(default=now)
    tries: Mapped[int] = mapped_column(default=0)
    # An Assessment's columns.
    assessment: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
