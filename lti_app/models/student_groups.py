"""A course's sections and groups."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, attribute_keyed_dict, mapped_column, relationship

from lti_app.models.base import Base, Terms


class StudentGroup(Base):
    """Its members can include the assistants who mark for it."""

    __tablename__ = "student_groups"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    name: Mapped[str]
    # None if a teacher made it. Otherwise the LMS says who is in it.
    lms_id: Mapped[str | None]

    # By person id.
    members: Mapped[dict[int, "GroupMember"]] = relationship(
        viewonly=True, collection_class=attribute_keyed_dict("person_id")
    )


class GroupMember(Base):
    __tablename__ = "group_members"
    __table_args__ = (UniqueConstraint("group_id", "person_id"),)

    group_id: Mapped[int] = mapped_column(ForeignKey("student_groups.id", ondelete="CASCADE"))
    person_id: Mapped[int] = mapped_column(ForeignKey("people.id", ondelete="CASCADE"), index=True)


class GroupTerms(Base):
    """One group's own dates, attempts or time in one quiz."""

    __tablename__ = "group_terms"
    __table_args__ = (UniqueConstraint("quiz_id", "group_id"),)

    quiz_id: Mapped[int] = mapped_column(ForeignKey("quizzes.id", ondelete="CASCADE"))
    group_id: Mapped[int] = mapped_column(ForeignKey("student_groups.id", ondelete="CASCADE"))
    terms: Mapped[Terms]

    group: Mapped[StudentGroup] = relationship(lazy="joined")
