from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from lti_app.models.base import Base


class Heartbeat(Base):
    """When any worker last took a turn at a queue."""

    __tablename__ = "heartbeats"

    queue: Mapped[str] = mapped_column(unique=True)
    beat_at: Mapped[datetime | None]
