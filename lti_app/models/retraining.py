"""A course's own models, what they were fitted on, and the jobs that make them."""

from datetime import datetime
from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, CheckConstraint, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.base import Base
from lti_app.models.courses import Course


class Origin(StrEnum):
    TRAINED = "trained"
    # Trained again by Shortmark itself, in place of a version that can no longer be used.
    REFITTED = "refitted"
    IMPORTED = "imported"
    INHERITED = "inherited"


class JobState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


class UploadUse(StrEnum):
    MARKS = "marks"
    MATERIAL = "material"


class ModelVersion(Base):
    """One of a course's models. Its file is never edited."""

    __tablename__ = "model_versions"
    __table_args__ = (UniqueConstraint("course_id", "number"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"))
    number: Mapped[int]
    # What its assessments call it. It comes from the file's content.
    name: Mapped[str]
    origin: Mapped[Origin]
    file: Mapped[bytes] = mapped_column(deferred=True)
    encoders: Mapped[str]
    settings: Mapped[dict[str, Any]] = mapped_column(JSON)
    report: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True), deferred=True)
    objections: Mapped[list[str]] = mapped_column(JSON, default=list)
    created_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)

    # These two are numbers of the course's versions, where 0 is the base model.
    compared_with: Mapped[int] = mapped_column(default=0)
    # What was active before it. None if it has never been active.
    replaced: Mapped[int | None]

    # The base model of the latest release that has tried to load it.
    checked_with: Mapped[str] = mapped_column(index=True)
    # Why it can no longer be used, if so.
    retired: Mapped[str] = mapped_column(default="")

    course: Mapped[Course] = relationship()


class CourseTraining(Base):
    """Which model a course uses, and its admin's choices about retraining."""

    __tablename__ = "course_training"

    course_id: Mapped[int] = mapped_column(
        ForeignKey("courses.id", ondelete="CASCADE"), unique=True
    )
    # None for the base model.
    active_id: Mapped[int | None] = mapped_column(
        ForeignKey("model_versions.id", ondelete="SET NULL")
    )
    teachers_may_retrain: Mapped[bool] = mapped_column(default=False)
    uses_inherited_marks: Mapped[bool] = mapped_column(default=True)
    # Retrain after this many new marks: those with ids above `last_mark_id`.
    every: Mapped[int | None]
    last_mark_id: Mapped[int] = mapped_column(default=0)

    course: Mapped[Course] = relationship()
    active: Mapped[ModelVersion | None] = relationship()


class TrainingUpload(Base):
    """Marked answers or course material. Only what training reads is kept of the file."""

    __tablename__ = "training_uploads"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    kind: Mapped[UploadUse]
    name: Mapped[str]
    # Of marked answers, or of words.
    count: Mapped[int]
    content: Mapped[str] = mapped_column(deferred=True)
    content_hash: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class UploadFeatures(Base):
    """The grader's costly reading of one uploaded answer."""

    __tablename__ = "upload_features"
    __table_args__ = (UniqueConstraint("upload_id", "key"),)

    upload_id: Mapped[int] = mapped_column(ForeignKey("training_uploads.id", ondelete="CASCADE"))
    key: Mapped[str]
    value: Mapped[bytes]


class FittedOn(Base):
    """A teacher's mark, or an upload of marks, that a version learnt from, in any course."""

    __tablename__ = "fitted_on"
    __table_args__ = (CheckConstraint("(mark_id IS NULL) <> (upload_id IS NULL)", name="source"),)

    version_id: Mapped[int] = mapped_column(
        ForeignKey("model_versions.id", ondelete="CASCADE"), index=True
    )
    mark_id: Mapped[int | None] = mapped_column(
        ForeignKey("marks.id", ondelete="CASCADE"), index=True
    )
    upload_id: Mapped[int | None] = mapped_column(
        ForeignKey("training_uploads.id", ondelete="CASCADE"), index=True
    )


class TrainingJob(Base):
    """The making of one version. It is stored whole, or not at all."""

    __tablename__ = "training_jobs"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    origin: Mapped[Origin]
    requested_by: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    # The model to import, kept until the job ends.
    file: Mapped[bytes | None] = mapped_column(deferred=True)
    file_name: Mapped[str] = mapped_column(default="")

    state: Mapped[JobState] = mapped_column(default=JobState.WAITING)
    # When a worker may next take it; None once it has ended. Its worker keeps putting this off.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    # Goes up with each claim, so that a worker can tell that the job is no longer its own.
    tries: Mapped[int] = mapped_column(default=0)
    stage: Mapped[str] = mapped_column(default="")
    done: Mapped[int] = mapped_column(default=0)
    total: Mapped[int] = mapped_column(default=1)
    # Why it made no version, if it made none.
    message: Mapped[str] = mapped_column(default="")
    version_id: Mapped[int | None] = mapped_column(
        ForeignKey("model_versions.id", ondelete="SET NULL")
    )

    course: Mapped[Course] = relationship()
    version: Mapped[ModelVersion | None] = relationship()
