from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.core.clock import now
from lti_app.models.base import Base


class Rehearsal(Base):
    """A file of marked answers, played through the marking queue. It touches no grade."""

    __tablename__ = "rehearsals"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    name: Mapped[str]
    # Emptied once it has been played.
    file: Mapped[bytes] = mapped_column(deferred=True)
    tolerance: Mapped[float]
    created_at: Mapped[datetime] = mapped_column(default=now)

    # When a worker may next take it; None once it has ended.
    due_at: Mapped[datetime | None] = mapped_column(default=now)
    tries: Mapped[int] = mapped_column(default=0)
    progress: Mapped[str] = mapped_column(default="")
    failure: Mapped[str] = mapped_column(default="")
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
