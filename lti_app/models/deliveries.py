from datetime import datetime
from enum import StrEnum

from sqlalchemy import JSON, ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Attempt, Participant
from lti_app.models.base import Base


class DeliveryState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    # Someone must change something in the LMS first.
    HELD = "held"
    # The LMS refused it for good.
    FAILED = "failed"
    # The gradebook has a score that we never sent, and a teacher must choose.
    PAUSED = "paused"
    # The teacher chose the gradebook's score.
    KEPT = "kept"
    # The attempt is held again, so nothing is owed.
    WITHDRAWN = "withdrawn"


class Delivery(Base):
    """The score owed to the gradebook for one student.

    There is one row for each student and quiz, so scores cannot overtake each other, and a
    newer one replaces one that still waits.
    """

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "state", "due_at"),)

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"), unique=True)
    attempt_id: Mapped[int | None] = mapped_column(ForeignKey("attempts.id"))
    earned: Mapped[float] = mapped_column(default=0.0)
    possible: Mapped[float] = mapped_column(default=0.0)
    # Goes up whenever what is owed changes, so that a worker can tell that its copy is stale.
    revision: Mapped[int] = mapped_column(default=0)

    # A large class's grades or someone's dates have changed, and a worker has yet to settle it.
    is_stale: Mapped[bool] = mapped_column(default=False, index=True)

    state: Mapped[DeliveryState] = mapped_column(default=DeliveryState.WITHDRAWN)
    cause: Mapped[str] = mapped_column(default="")
    owed_since: Mapped[datetime] = mapped_column(default=now)
    tries: Mapped[int] = mapped_column(default=0)
    due_at: Mapped[datetime] = mapped_column(default=now)
    leased_until: Mapped[datetime] = mapped_column(default=now)

    # What the gradebook may hold, as shares of its maximum, without anyone having edited it:
    # the last score delivered, any sent since without a reply, or one that a teacher gave up.
    # None stands for an empty cell.
    expected_shares: Mapped[list[float | None]] = mapped_column(JSON, default=lambda: [None])
    # What the gradebook held when the delivery was paused.
    found_share: Mapped[float | None]
    # A score that was sent and then taken back, which a teacher must clear in the LMS.
    stray_share: Mapped[float | None]
    # Attempts that the LMS already counts as submissions.
    sent_attempt_ids: Mapped[list[int]] = mapped_column(JSON, default=list)
    sent_at: Mapped[datetime | None]

    participant: Mapped[Participant] = relationship()
    attempt: Mapped[Attempt | None] = relationship()

    @property
    def share(self) -> float:
        return self.earned / self.possible

    @property
    def is_stray(self) -> bool:
        """The gradebook has a score that was taken back, and none is on its way to replace it."""
        return self.state is DeliveryState.WITHDRAWN and self.stray_share is not None

    @property
    def course_id(self) -> int:
        return self.participant.course_id
