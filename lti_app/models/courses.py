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
    # Moodle launches a non-editing teacher as a teacher, and lists them as a learner.
    listed_as_learner: Mapped[bool] = mapped_column(default=False)
    # What a teacher has said of them, which comes before that.
    named_assistant: Mapped[bool] = mapped_column(default=False)
    named_teacher: Mapped[bool] = mapped_column(default=False)
    # Whether, as an assistant, they see only their own groups: by the LMS, and by a teacher's word.
    lms_confines: Mapped[bool] = mapped_column(default=False)
    teacher_confines: Mapped[bool | None]
    # Accommodations in every quiz: a share of each time limit, and days after each deadline.
    extra_time: Mapped[float] = mapped_column(default=0.0)
    extra_days: Mapped[float] = mapped_column(default=0.0)
    # The LMS has let this person add an activity, which it does not let an assistant do.
    edits_course: Mapped[bool] = mapped_column(default=False)

    course: Mapped[Course] = relationship()
    person: Mapped[Person] = relationship(lazy="joined")

    def acting_role(self, role: Role) -> Role:
        """In a launch to which the LMS gave this role."""
        is_tutor = self.listed_as_learner and not self.named_teacher
        return (
            Role.ASSISTANT if role is Role.TEACHER and (self.named_assistant or is_tutor) else role
        )

    @property
    def is_confined(self) -> bool:
        return self.lms_confines if self.teacher_confines is None else self.teacher_confines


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
    # The id of the group that staff have chosen to look at. It may have been deleted since.
    shown_group_id: Mapped[int | None]
    # As the LMS sent it, such as "pt-BR".
    locale: Mapped[str] = mapped_column(default="", server_default="")

    membership: Mapped[Membership] = relationship(lazy="joined")
    platform: Mapped[Platform] = relationship()
