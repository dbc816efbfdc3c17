"""Answers that a student has typed and not yet submitted."""

from datetime import datetime

from sqlalchemy import (
    JSON,
    ForeignKey,
    UniqueConstraint,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Participant
from lti_app.models.base import Base


class Draft(Base):
    __tablename__ = "drafts"
    __table_args__ = (UniqueConstraint("participant_id", "number"),)

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id", ondelete="CASCADE"))
    # The attempt that it will become. Once a person has submitted that, the draft is spent.
    number: Mapped[int]
    # By question id.
    texts: Mapped[dict[str, str]] = mapped_column(JSON, default=dict)
    # The student's page showed the questions as they stood at this time.
    worded_at: Mapped[datetime] = mapped_column(default=now)
    saved_at: Mapped[datetime] = mapped_column(default=now)

    # Goes up with each save, so that a page can tell that its copy is stale.
    revision: Mapped[int] = mapped_column(default=0)
    # The page that saved last, and how many edits had been made on it.
    page_key: Mapped[str] = mapped_column(default="")
    edits: Mapped[int] = mapped_column(default=0)

    # When a worker should next see whether the quiz has locked; None if there is no need.
    due_at: Mapped[datetime | None] = mapped_column(index=True)

    # A digest of the form whose last save passed every check, and when its attempt then closed.
    # Its next saves skip the checks until a worker is due to look, and that worker clears it.
    admitted: Mapped[str] = mapped_column(default="")
    closes_at: Mapped[datetime | None]

    participant: Mapped[Participant] = relationship()
