"""What the grader says of a text, and the features that it says it from."""

from datetime import datetime
from typing import NotRequired, TypedDict

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader.evidence.version import RULES_VERSION
from grader.remarks import Remarks, Sentence, in_english, teachers_remarks
from grader.types import UNJUDGED_REASONS, Label, Reason
from lti_app.core.clock import now
from lti_app.models.base import Base
from lti_app.models.findings import FindingsJson
from lti_app.models.quizzes import Wording


class StoredFinding(TypedDict):
    idea: str
    verdict: str
    spans: list[list[int]]
    sure: NotRequired[bool]


class StoredRemark(TypedDict):
    sentence: str
    values: dict[str, str | int]


class Assessment(Base):
    """What the grader said of a text. Identical answers share one, and it is never edited."""

    __tablename__ = "assessments"

    wording_id: Mapped[int] = mapped_column(ForeignKey("wordings.id"), index=True)
    # Of the text assessed, so that it can be erased with it.
    text_hash: Mapped[str] = mapped_column(default="")
    label: Mapped[Label]
    mark: Mapped[float]
    expected_mark: Mapped[float]
    confidence: Mapped[float]
    reasons: Mapped[list[str]] = mapped_column(JSON)
    findings: Mapped[list[StoredFinding]] = mapped_column(FindingsJson)
    false_spans: Mapped[list[list[int]]] = mapped_column(JSON, default=list)
    # Rows from before migration 0017 have None here, and their feedback in English.
    remarks: Mapped[list[StoredRemark] | None] = mapped_column(JSON(none_as_null=True))
    feedback: Mapped[str]
    model_version: Mapped[str]
    cause: Mapped[str] = mapped_column(default="")
    local_mark: Mapped[float | None]
    # The known mistakes that it makes, by their positions in its wording.
    mistakes: Mapped[list[int]] = mapped_column(JSON, default=list)
    # What the grader took, for a first assessment.
    seconds: Mapped[float | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    wording: Mapped[Wording] = relationship()

    @property
    def judged(self) -> bool:
        return UNJUDGED_REASONS.isdisjoint(self.reasons)

    @property
    def said(self) -> Remarks:
        stored = tuple(Sentence[each["sentence"]](**each["values"]) for each in self.remarks or ())
        return stored or teachers_remarks(self.feedback)

    @property
    def said_in_english(self) -> str:
        return in_english(self.said)

    @property
    def doubts(self) -> list[str]:
        """Why it asks for a person. For teachers only, as a cause may hint at a reference."""
        if self.reasons and self.cause:
            return [self.cause]
        return [Reason(name).sentence for name in self.reasons]


class CachedFeatures(Base):
    """The grader's costly reading of one answer, shared by all workers."""

    __tablename__ = "cached_features"
    __table_args__ = (UniqueConstraint("question_id", "key"),)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"))
    key: Mapped[str]
    value: Mapped[bytes]
    rules_version: Mapped[int] = mapped_column(default=RULES_VERSION, index=True)
