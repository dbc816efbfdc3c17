"""Answers that a student has typed and not yet submitted."""

from datetime import datetime

from sqlalchemy import (
    JSON,
    Connection,
    ForeignKey,
    UniqueConstraint,
    event,
    inspect,
    select,
    update,
)
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Participant
from lti_app.models.base import Base
from lti_app.models.quizzes import Quiz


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


# Settings, extensions and launches all move lock dates. Listening here means that none of them
# can forget the drafts, and that workers need read only those that are due.


@event.listens_for(Quiz, "after_update")
def _follow_quiz(_mapper: object, connection: Connection, quiz: Quiz) -> None:
    if _changed(quiz, "terms", "lms_terms", "finalised_at", "takes_answers"):
        in_quiz = Draft.participant_id.in_(select(Participant.id).filter_by(quiz_id=quiz.id))
        connection.execute(update(Draft).where(in_quiz).values(due_at=now()))


@event.listens_for(Participant, "after_update")
def _follow_participant(_mapper: object, connection: Connection, participant: Participant) -> None:
    if _changed(participant, "extension", "lms_terms", "lms_attempts_used", "started_at"):
        theirs = Draft.participant_id == participant.id
        connection.execute(update(Draft).where(theirs).values(due_at=now()))


def _changed(row: Base, *names: str) -> bool:
    return any(inspect(row).attrs[name].history.has_changes() for name in names)
