"""What answers do with their question's ideas."""

from typing import Any

from sqlalchemy import JSON, Dialect, ForeignKey, TypeDecorator
from sqlalchemy.orm import Mapped, mapped_column

from lti_app.models.base import Base


class FindingsJson(TypeDecorator[list[Any]]):
    """An assessment's findings. Stored ones may follow a lone idea with one that is no idea."""

    impl = JSON
    cache_ok = True

    def process_result_value(self, value: list[Any] | None, dialect: Dialect) -> list[Any] | None:
        match value:
            case [first, second] if second["idea"] == f"The rest of “{first['idea']}”":
                return [first]
        return value


class MarkedVerdicts(Base):
    """The grader's verdict on each idea of an answer, given its teacher's mark.

    A marked answer is not assessed again, so its assessment's findings may be of earlier ideas.
    """

    __tablename__ = "marked_verdicts"

    answer_id: Mapped[int] = mapped_column(
        ForeignKey("answers.id", ondelete="CASCADE"), unique=True
    )
    wording_id: Mapped[int] = mapped_column(ForeignKey("wordings.id", ondelete="CASCADE"))
    # By the idea's text.
    verdicts: Mapped[dict[str, str]] = mapped_column(JSON)
