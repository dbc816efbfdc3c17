"""Quizzes and their questions."""

import hashlib
import secrets
from datetime import datetime
from enum import StrEnum
from typing import Any, NotRequired, TypedDict

from sqlalchemy import JSON, CheckConstraint, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from grader import types
from grader.kind_settings import AnswerKind, ChoiceSettings, MeaningSettings, Settings, from_json
from grader.kinds.choice import right_options
from grader.text.languages import suggest_language
from lti_app.core.clock import now
from lti_app.models.base import Base, Terms
from lti_app.models.courses import Course
from lti_app.models.platforms import Platform
from lti_app.models.student_groups import GroupTerms
from lti_app.prose.syntax import image_keys, in_words


class ReleasePolicy(StrEnum):
    AT_ONCE = "at_once"
    # Under both, a doubtful mark holds the score. The first shows the sure marks meanwhile.
    EACH_WHEN_SURE = "each_when_sure"
    WHEN_SURE = "when_sure"
    AFTER_REVIEW = "after_review"

    @property
    def holds_doubts(self) -> bool:
        return self in (ReleasePolicy.EACH_WHEN_SURE, ReleasePolicy.WHEN_SURE)


class CountingPolicy(StrEnum):
    BEST = "best"
    LAST = "last"
    FIRST = "first"


class RevealPolicy(StrEnum):
    """When students see references and the ideas that they missed."""

    AFTER_CLOSE = "after_close"
    WITH_FEEDBACK = "with_feedback"
    NEVER = "never"


class Scoring(StrEnum):
    """How a question enters the total."""

    COUNTED = "counted"
    DROPPED = "dropped"
    CREDITED = "credited"


class StoredIdea(TypedDict):
    text: str
    share: float
    hint: str
    key: NotRequired[str]


class StoredWrongAnswer(TypedDict):
    text: str
    feedback: str
    key: NotRequired[str]
    # Shares of the points: what it costs, and the most that an answer with it can earn.
    penalty: NotRequired[float]
    cap: NotRequired[float]


def key_of(item: StoredIdea | StoredWrongAnswer) -> str:
    """Names a rubric's item in ticks. It comes from the first text, and outlives rewording."""
    kind = "idea" if "share" in item else "mistake"
    return item.get("key") or _digest(f"{kind} {item['text']}")[:10]


def text_key(text: str) -> str:
    """The same however an export spaced or escaped the text. Case can matter."""
    return _digest("".join(text.replace("\\", "").split()).rstrip("."))[:32]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


class Quiz(Base):
    __tablename__ = "quizzes"
    __table_args__ = (UniqueConstraint("course_id", "link_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("courses.id"))
    # Names the quiz in an LMS link.
    key: Mapped[str] = mapped_column(unique=True, default=lambda: secrets.token_hex(16))
    title: Mapped[str]
    terms: Mapped[Terms] = mapped_column(default=Terms(attempts=1))
    release: Mapped[ReleasePolicy] = mapped_column(default=ReleasePolicy.AT_ONCE)
    counting: Mapped[CountingPolicy] = mapped_column(default=CountingPolicy.BEST)
    reveal: Mapped[RevealPolicy] = mapped_column(default=RevealPolicy.AFTER_CLOSE)
    # How often a student may check each answer within an attempt.
    max_tries: Mapped[int] = mapped_column(default=0)
    # By the name of a pool, how many of its questions each attempt draws.
    pools: Mapped[dict[str, int]] = mapped_column(JSON, default=dict)
    shuffles_questions: Mapped[bool] = mapped_column(default=False)
    shuffles_options: Mapped[bool] = mapped_column(default=False)
    # False where its answers are imported, and its activity only returns feedback.
    takes_answers: Mapped[bool] = mapped_column(default=True)
    uses_second_reader: Mapped[bool] = mapped_column(default=False)
    # The mean error that its teachers accept over all its grades, as a share of the points.
    tolerance: Mapped[float] = mapped_column(default=0.05)
    # Pass marks and grade boundaries, as shares of the points.
    boundaries: Mapped[list[float]] = mapped_column(JSON, default=list)
    created_at: Mapped[datetime] = mapped_column(default=now)
    finalised_at: Mapped[datetime | None]

    copied_from_id: Mapped[int | None] = mapped_column(
        ForeignKey("quizzes.id", ondelete="SET NULL")
    )
    # A copy made for a copied activity stays closed until a teacher confirms it.
    awaits_confirmation: Mapped[bool] = mapped_column(default=False)

    # The one LMS activity that opens this quiz. A copied activity still carries the original's key.
    link_id: Mapped[str | None]
    link_key: Mapped[str | None] = mapped_column(index=True)
    # What the LMS told a teacher of the activity's dates.
    lms_terms: Mapped[Terms] = mapped_column(default=Terms())

    platform_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id"))
    line_item_url: Mapped[str | None]
    # Whether to create a gradebook column, where no activity brings one.
    creates_line_item: Mapped[bool] = mapped_column(default=False)
    # The column as last read from the LMS, where a teacher can change it.
    line_item_label: Mapped[str | None]
    line_item_maximum: Mapped[float | None]
    # When a worker next reads the column; None while nobody has asked.
    column_due_at: Mapped[datetime | None] = mapped_column(index=True)
    # The activity's own column, while scores go to one that Shortmark had already created.
    unused_line_item_url: Mapped[str | None]

    course: Mapped[Course] = relationship()
    platform: Mapped[Platform | None] = relationship()
    questions: Mapped[list["Question"]] = relationship(
        back_populates="quiz", order_by="Question.position", cascade="all, delete-orphan"
    )

    group_terms: Mapped[list[GroupTerms]] = relationship(
        order_by=GroupTerms.id, cascade="all, delete-orphan"
    )

    def pool(self, name: str) -> list["Question"]:
        """Those that can be drawn from it. The nameless pool has those that everyone is asked."""
        return [q for q in self.questions if q.pool == name and q.scoring is not Scoring.DROPPED]

    @property
    def typical_draw(self) -> list["Question"]:
        """As many questions as an attempt has, and worth as much."""
        drawn = (q for name, count in self.pools.items() for q in self.pool(name)[:count])
        return [*self.pool(""), *drawn]

    @property
    def points(self) -> float:
        return sum(question.points for question in self.typical_draw)


class Question(Base):
    __tablename__ = "questions"
    __table_args__ = (CheckConstraint("points > 0", name="points"),)

    quiz_id: Mapped[int] = mapped_column(ForeignKey("quizzes.id"), index=True)
    position: Mapped[int]
    points: Mapped[float]
    scoring: Mapped[Scoring] = mapped_column(default=Scoring.COUNTED)
    # A key of its quiz's `pools`, or empty. A pool's questions have equal points.
    pool: Mapped[str] = mapped_column(default="")
    # None until the bank is next stocked. It has no constraint, which SQLite cannot add to a table.
    bank_question_id: Mapped[int | None] = mapped_column(index=True)

    # Goes up with each mark and edit. The assessments have caught up with `learnt_revision`.
    revision: Mapped[int] = mapped_column(default=0)
    learnt_revision: Mapped[int] = mapped_column(default=0)
    learning_due_at: Mapped[datetime | None] = mapped_column(index=True)
    # False from migration 0014 until a teacher acts, so that an upgrade moves no grade.
    learns_from_twins: Mapped[bool] = mapped_column(default=True)

    quiz: Mapped[Quiz] = relationship(back_populates="questions")
    wordings: Mapped[list["Wording"]] = relationship(
        order_by="Wording.id", cascade="all, delete-orphan"
    )

    @property
    def wording(self) -> "Wording":
        return self.wordings[-1]

    @property
    def course_id(self) -> int:
        return self.quiz.course_id


class Wording(Base):
    """A question as it stood at one time. An edit adds a wording and changes none."""

    __tablename__ = "wordings"

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"), index=True)
    prompt: Mapped[str]
    prompt_key: Mapped[str] = mapped_column(
        index=True, default=lambda row: text_key(row.get_current_parameters()["prompt"])
    )
    references: Mapped[list[str]] = mapped_column(JSON)
    ideas: Mapped[list[StoredIdea]] = mapped_column(JSON, default=list)
    wrong_answers: Mapped[list[StoredWrongAnswer]] = mapped_column(JSON, default=list)
    hint: Mapped[str] = mapped_column(default="")
    step: Mapped[float | None]
    strictness: Mapped[float] = mapped_column(default=0.0)
    passage: Mapped[str] = mapped_column(default="")
    shows_passage: Mapped[bool] = mapped_column(default=False)
    # Whether the passage is Markdown. Otherwise it is shown as typed.
    formats_passage: Mapped[bool] = mapped_column(default=False)
    # A choice's options are never shuffled.
    keeps_order: Mapped[bool] = mapped_column(default=False)
    marking_notes: Mapped[str] = mapped_column(default="")
    # The answer kind and its settings. None is plain marking by meaning.
    answer_kind: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))
    # No teacher has chosen the kind, so each edit suggests it afresh.
    kind_is_suggested: Mapped[bool] = mapped_column(default=False)
    # None is the language that the prompt and references suggest.
    answer_language: Mapped[str | None]
    created_at: Mapped[datetime] = mapped_column(default=now)

    @property
    def kind_settings(self) -> Settings:
        return from_json(self.answer_kind) if self.answer_kind else MeaningSettings()

    @property
    def kind(self) -> AnswerKind:
        return self.kind_settings.kind

    @property
    def language(self) -> str:
        return self.answer_language or suggest_language(
            in_words(self.prompt), tuple(self.references)
        )

    @property
    def options(self) -> dict[str, bool]:
        """A choice's options in order, each with whether it is right. Other kinds have none."""
        if not isinstance(settings := self.kind_settings, ChoiceSettings):
            return {}
        right = right_options(self.references, settings.options)
        return {option.text: index in right for index, option in enumerate(settings.options)}

    @property
    def full_answers(self) -> list[str]:
        """The references as people read them. Those of a choice may be only letters."""
        if not isinstance(settings := self.kind_settings, ChoiceSettings):
            return self.references
        right = [text for text, is_right in self.options.items() if is_right]
        return ["\n".join(right)] if settings.several else right

    @property
    def shown_passage(self) -> str:
        return self.passage if self.shows_passage else ""

    @property
    def image_keys(self) -> set[str]:
        return image_keys(self.prompt, self.passage, *self.options)

    def for_grader(self) -> types.Question:
        return types.Question(
            prompt=in_words(self.prompt),
            references=tuple(self.references),
            ideas=tuple(types.Idea(idea["text"], idea["share"]) for idea in self.ideas),
            wrong_answers=tuple(
                types.WrongAnswer(w["text"], w["feedback"], w.get("penalty", 0.0), w.get("cap"))
                for w in self.wrong_answers
            ),
            step=self.step,
            strictness=self.strictness,
            answer_kind=self.kind_settings,
            marking_notes=self.marking_notes,
            answer_language=self.answer_language,
            ideas_total=max(round(sum(idea["share"] for idea in self.ideas), 9), 1.0),
        )
