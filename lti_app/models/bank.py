"""A course's questions, apart from any quiz."""

from typing import Any

from sqlalchemy import JSON, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.models.base import Base
from lti_app.models.quizzes import Wording


class BankQuestion(Base):
    """A quiz has its own copy, so that no change here reaches students."""

    __tablename__ = "bank_questions"

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id", ondelete="CASCADE"), index=True)
    wording_columns: Mapped[dict[str, Any]] = mapped_column(JSON)
    points: Mapped[float]
    # Its name in the file that it came from.
    title: Mapped[str] = mapped_column(default="")
    tags: Mapped[list[str]] = mapped_column(JSON, default=list)
    # Equal for questions that ask the same.
    digest: Mapped[str] = mapped_column(index=True)
    search_text: Mapped[str]
    # Someone has used it through the bank, so rewriting a quiz's copy makes a new question.
    is_kept: Mapped[bool] = mapped_column(default=False)

    @property
    def wording(self) -> Wording:
        return Wording(**self.wording_columns)
