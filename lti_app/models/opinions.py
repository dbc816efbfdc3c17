"""What is asked of the second reader, and what it has said."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import JSON, ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader import types
from lti_app.core.clock import now
from lti_app.models.assessments import StoredFinding
from lti_app.models.base import Base
from lti_app.models.quizzes import Question, Wording


class ReaderRequest:
    """The columns of a row that the second reader is asked to fill in."""

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"))
    wording_id: Mapped[int] = mapped_column(ForeignKey("wordings.id", ondelete="CASCADE"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    # When it may next be sent; None once it is answered or given up.
    due_at: Mapped[datetime | None] = mapped_column(index=True)
    # Set while it is with the server.
    leased_until: Mapped[datetime | None] = mapped_column(index=True)
    tries: Mapped[int] = mapped_column(default=0)
    # Why the latest try failed. Never the server's words, which could quote an answer.
    cause: Mapped[str] = mapped_column(default="", index=True)


class Opinion(ReaderRequest, Base):
    """The second reader's opinion of one text. It holds none of the reader's own words."""

    __tablename__ = "opinions"
    __table_args__ = (
        UniqueConstraint("wording_id", "text_hash"),
        Index(None, "question_id", "text_hash"),
    )

    text_hash: Mapped[str]
    # No new attempt waits for it, so those that one does wait for go first.
    in_background: Mapped[bool] = mapped_column(default=False)

    # None until the reader has answered, and then never changed.
    mark: Mapped[float | None]
    findings: Mapped[list[StoredFinding]] = mapped_column(JSON, default=list)
    model: Mapped[str] = mapped_column(default="")
    prompt_version: Mapped[int | None]
    # When the grader may next assess its answers with it; None once it has.
    weighing_due_at: Mapped[datetime | None] = mapped_column(index=True)

    question: Mapped[Question] = relationship()
    wording: Mapped[Wording] = relationship()

    def for_grader(self) -> types.Opinion:
        assert self.mark is not None
        findings = (
            types.Finding(
                each["idea"],
                types.Verdict(each["verdict"]),
                tuple((start, end) for start, end in each["spans"]),
            )
            for each in self.findings
        )
        return types.Opinion(self.mark, tuple(findings), self.model)


class Proposal(ReaderRequest, Base):
    """What the second reader has drafted for a question, until an author accepts some of it."""

    __tablename__ = "proposals"
    __table_args__ = (UniqueConstraint("question_id"),)

    drafted: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))

    question: Mapped[Question] = relationship()
    wording: Mapped[Wording] = relationship()


class ReaderState(Base):
    """The one row through which all workers share the second reader's limits and health."""

    __tablename__ = "reader_state"

    # The requests made on this day, in UTC.
    day: Mapped[date | None]
    requests: Mapped[int] = mapped_column(default=0)
    # Courses take turns, and this one had the last.
    last_course_id: Mapped[int] = mapped_column(default=0)

    # Failures of the server itself since it last answered, and the cause of the latest.
    failures: Mapped[int] = mapped_column(default=0)
    cause: Mapped[str] = mapped_column(default="")
    resting_until: Mapped[datetime | None]
