"""Uploaded files, and what a quiz remembers of the reports imported into it."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.attempts import Participant
from lti_app.models.base import Base
from lti_app.models.courses import Course, Person
from lti_app.models.quizzes import Quiz


class UploadKind(StrEnum):
    QUESTIONS = "questions"
    ANSWERS = "answers"


class UploadState(StrEnum):
    READING = "reading"
    # Waits for the teacher to confirm its preview.
    READY = "ready"
    REFUSED = "refused"
    STORING = "storing"
    # Storing failed again and again.
    STOPPED = "stopped"
    DONE = "done"


class Upload(Base):
    """A file on its way in. It is kept here because web and workers share no disk."""

    __tablename__ = "uploads"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    quiz_id: Mapped[int | None] = mapped_column(
        ForeignKey("quizzes.id", ondelete="CASCADE"), index=True
    )
    uploader_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    kind: Mapped[UploadKind]
    name: Mapped[str]
    # For a report whose times name no zone.
    time_zone: Mapped[str] = mapped_column(default="UTC")
    # For a table of no known layout: what the teacher says that each column holds.
    # It is empty while they are being asked again.
    column_roles: Mapped[list[str] | None] = mapped_column(JSON(none_as_null=True))
    created_at: Mapped[datetime] = mapped_column(default=now)

    # The file, and what its preview shows. Both go once it is imported or refused.
    content: Mapped[bytes | None] = mapped_column(deferred=True)
    outline: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)

    state: Mapped[UploadState] = mapped_column(default=UploadState.READING)
    error: Mapped[str] = mapped_column(default="")
    # When a worker next takes it: to read it, to store it, or to delete it as abandoned.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    tries: Mapped[int] = mapped_column(default=0)

    # Which LMS's report it is, once confirmed.
    layout: Mapped[str] = mapped_column(default="")
    # For each of the report's chosen questions, by its key, the id of the quiz's question.
    chosen: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)
    # What became of the report's attempts.
    to_add: Mapped[int] = mapped_column(default=0)
    added: Mapped[int] = mapped_column(default=0)
    known: Mapped[int] = mapped_column(default=0)
    unfinished: Mapped[int] = mapped_column(default=0)
    unasked: Mapped[int] = mapped_column(default=0)

    course: Mapped[Course] = relationship()
    quiz: Mapped[Quiz | None] = relationship()
    uploader: Mapped[Person] = relationship()


class ImportedStudent(Base):
    """A student as a report names them. Their participant says whom they are matched to."""

    __tablename__ = "imported_students"

    quiz_id: Mapped[int] = mapped_column(ForeignKey("quizzes.id", ondelete="CASCADE"), index=True)
    participant_id: Mapped[int] = mapped_column(
        ForeignKey("participants.id", ondelete="CASCADE"), unique=True
    )
    name: Mapped[str]
    canvas_id: Mapped[str]
    sis_id: Mapped[str]
    email: Mapped[str]
    username: Mapped[str]
    section: Mapped[str]
    # "SIS id", "email" or "hand"; empty while unmatched.
    matched_by: Mapped[str] = mapped_column(default="")

    quiz: Mapped[Quiz] = relationship()
    participant: Mapped[Participant] = relationship()

    @property
    def course_id(self) -> int:
        return self.quiz.course_id


class ImportedAttempt(Base):
    """What an attempt is known by when it comes again in another file."""

    __tablename__ = "imported_attempts"
    __table_args__ = (UniqueConstraint("attempt_id"),)

    attempt_id: Mapped[int] = mapped_column(ForeignKey("attempts.id", ondelete="CASCADE"))
    imported_student_id: Mapped[int] = mapped_column(
        ForeignKey("imported_students.id", ondelete="CASCADE"), index=True
    )
    # The LMS's number and time, as the report gave them.
    number: Mapped[int | None]
    submitted: Mapped[str]
    # Of all the answers in the report's row, chosen or not.
    digest: Mapped[str]


class CourseCopy(Base):
    """Says which course another was copied from, so that quizzes left there can be offered."""

    __tablename__ = "course_copies"

    course_id: Mapped[int] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), unique=True
    )
    source_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    # None were left, or a teacher has copied or declined them.
    is_settled: Mapped[bool] = mapped_column(default=False)

    source: Mapped[Course] = relationship(foreign_keys=source_id)
