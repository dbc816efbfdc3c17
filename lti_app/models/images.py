"""The pictures in a course's questions."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.core.clock import now
from lti_app.models.base import Base


class Image(Base):
    __tablename__ = "images"
    __table_args__ = (UniqueConstraint("course_id", "key"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    # A digest of the content. Prompts name it, so they read the same in a copy of the course.
    key: Mapped[str]
    media_type: Mapped[str]
    content: Mapped[bytes] = mapped_column(deferred=True)
    # When it was last uploaded, or found to be in a question.
    used_at: Mapped[datetime] = mapped_column(default=now, index=True)
