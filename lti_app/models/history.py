from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Answer
from lti_app.models.base import Base
from lti_app.models.courses import Person


class Event(Base):
    """One line in the history of a student's grade."""

    __tablename__ = "events"

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"), index=True)
    answer_id: Mapped[int | None] = mapped_column(ForeignKey("answers.id"))
    # None when Shortmark acted by itself.
    actor_id: Mapped[int | None] = mapped_column(ForeignKey("people.id"))
    description: Mapped[str]
    # The answer's grade afterwards.
    share: Mapped[float | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    answer: Mapped[Answer | None] = relationship()
    actor: Mapped[Person | None] = relationship()
