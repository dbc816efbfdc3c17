from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.core.clock import now
from lti_app.models.base import Base


class QuestionCheck(Base):
    """The question check of one wording. It is kept only briefly, as it can be run again."""

    __tablename__ = "question_checks"

    wording_id: Mapped[int] = mapped_column(
        ForeignKey("wordings.id", ondelete="CASCADE"), unique=True
    )
    created_at: Mapped[datetime] = mapped_column(default=now)

    # When a worker may next take it; None once it is done.
    due_at: Mapped[datetime | None] = mapped_column(default=now)
    tries: Mapped[int] = mapped_column(default=0)
    # A Report's fields.
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
