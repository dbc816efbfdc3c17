"""Courses, the people in them, and their launches."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.roles import Role
from lti_app.models.base import Base
from lti_app.models.platforms import Institution, Platform

# Begins the id of someone known only from an imported file.
UNMATCHED_PREFIX = "unmatched:"


class Person(Base):
    __tablename__ = "people"
    __table_args__ = (UniqueConstraint("institution_id", "lms_id"),)

    institution_id: Mapped[int] = mapped_column(ForeignKey("institutions.id"))
    lms_id: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    email: Mapped[str] = mapped_column(default="")
    sis_id: Mapped[str] = mapped_column(default="")
    # An operator vouches for what Canvas's permissions say of them, as those can be forged.
    is_confirmed_admin: Mapped[bool] = mapped_column(default=False)

    @property
    def in_lms(self) -> bool:
        return not self.lms_id.startswith(UNMATCHED_PREFIX)

    @property
    def display_name(self) -> str:
        return self.name or f"Anonymous {self.id}"


class Course(Base):
    __tablename__ = "courses"
    __table_args__ = (UniqueConstraint("institution_id", "lms_id"),)

    institution_id: Mapped[int] = mapped_column(ForeignKey("institutions.id"))
    lms_id: Mapped[str]
    title: Mapped[str] = mapped_column(default="")
    copied_from_id: Mapped[int | None] = mapped_column(ForeignKey("courses.id"))

    # The LMS's services, as the latest launch offered them.
    platform_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id"))
    scopes: Mapped[list[str]] = mapped_column(JSON, default=list)
    line_items_url: Mapped[str | None]
    roster_url: Mapped[str | None]

    roster_due_at: Mapped[datetime | None] = mapped_column(index=True)
    roster_read_at: Mapped[datetime | None]
    roster_error: Mapped[str] = mapped_column(default="")

    institution: Mapped[Institution] = relationship()
    platform: Mapped[Platform | None] = relationship()


class Membership(Base):
    __tablename__ = "memberships"
    __table_args__ = (UniqueConstraint("course_id", "person_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    role: Mapped[Role] = mapped_column(default=Role.OBSERVER)
    active: Mapped[bool] = mapped_column(default=True)
    launched_at: Mapped[datetime | None]
    # Moodle sends assistants as teachers, so a teacher names them here.
    named_assistant: Mapped[bool] = mapped_column(default=False)
    # The LMS has let this person add an activity, which it does not let an assistant do.
    edits_course: Mapped[bool] = mapped_column(default=False)

    course: Mapped[Course] = relationship()
    person: Mapped[Person] = relationship(lazy="joined")


class Launch(Base):
    """One person's visit from the LMS. Its key is in every URL; its token never is."""

    __tablename__ = "launches"

    key: Mapped[str] = mapped_column(unique=True)
    token_hash: Mapped[str]
    membership_id: Mapped[int] = mapped_column(ForeignKey("memberships.id", ondelete="CASCADE"))
    role: Mapped[Role]
    platform_id: Mapped[int] = mapped_column(ForeignKey("platforms.id"))
    deployment_id: Mapped[str]
    # The sites that may show this launch's pages in a frame.
    frame_origins: Mapped[list[str]] = mapped_column(JSON, default=list)
    quiz_id: Mapped[int | None] = mapped_column(ForeignKey("quizzes.id", ondelete="SET NULL"))
    # The LMS's deep linking settings, when it has asked which quiz to place.
    deep_linking: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    expires_at: Mapped[datetime] = mapped_column(index=True)
    # Shown once, on the next page.
    notice: Mapped[str] = mapped_column(default="")
    # As the LMS sent it, such as "pt-BR".
    locale: Mapped[str] = mapped_column(default="", server_default="")

    membership: Mapped[Membership] = relationship(lazy="joined")
    platform: Mapped[Platform] = relationship()
