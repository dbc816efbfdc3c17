from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Answer
from lti_app.models.base import Base
from lti_app.models.courses import Person


class Appeal(Base):
    """A student's request that a person look at an answer again."""

    __tablename__ = "appeals"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id"), index=True)
    message: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    reply: Mapped[str] = mapped_column(default="")
    replier_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    replied_at: Mapped[datetime | None]
    # The answer's grade when the student asked, and when the teacher replied.
    share_before: Mapped[float | None]
    share_after: Mapped[float | None]

    answer: Mapped[Answer] = relationship()
    replier: Mapped[Person | None] = relationship()

    @property
    def course_id(self) -> int:
        return self.answer.course_id

    @property
    def student_id(self) -> int:
        return self.answer.student_id
