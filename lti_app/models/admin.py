"""The people who run the installation, and the record of what admins have done."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.base import Base
from lti_app.models.courses import Course


class Operator(Base):
    __tablename__ = "operators"

    name: Mapped[str] = mapped_column(unique=True)
    password_hash: Mapped[str]


class SignIn(Base):
    """An operator's browser, from signing in until signing out."""

    __tablename__ = "sign_ins"

    operator_id: Mapped[int] = mapped_column(ForeignKey("operators.id", ondelete="CASCADE"))
    token_hash: Mapped[str] = mapped_column(unique=True)
    expires_at: Mapped[datetime]
    # Shown once, on the next page.
    notice: Mapped[str] = mapped_column(default="")

    operator: Mapped[Operator] = relationship(lazy="joined")


class SignInTry(Base):
    """A recent try that has not succeeded."""

    __tablename__ = "sign_in_tries"

    # Hashed, as people type passwords into the wrong box.
    name_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class AuditEntry(Base):
    __tablename__ = "audit_entries"

    who: Mapped[str]
    description: Mapped[str]
    course_id: Mapped[int | None] = mapped_column(
        ForeignKey("courses.id", ondelete="SET NULL"), index=True
    )
    created_at: Mapped[datetime] = mapped_column(default=now)

    course: Mapped[Course | None] = relationship(lazy="joined")
