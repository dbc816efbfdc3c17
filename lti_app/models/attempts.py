"""Students' work, and teachers' marks on it."""

from datetime import datetime
from typing import TypedDict

from sqlalchemy import JSON, CheckConstraint, ForeignKey, Index, UniqueConstraint, exists, select
from sqlalchemy.orm import Mapped, column_property, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.assessments import Assessment
from lti_app.models.base import Base, Terms
from lti_app.models.courses import Membership, Person
from lti_app.models.quizzes import Question, Quiz, Scoring, Wording


class Shown(TypedDict):
    """What a student's page said of one answer."""

    share: float | None
    # A digest, or empty.
    comment: str
    replies: int


class Draw(TypedDict):
    """What one attempt is asked, in a quiz that draws or shuffles."""

    # In the order shown.
    question_ids: list[int]
    # Those of the quiz's other questions that were in pools.
    undrawn_ids: list[int]
    # Shuffles the options. Empty if they keep their order.
    seed: str


def _of_membership(
    column: Mapped[float], quiz_id: Mapped[int], student_id: Mapped[int]
) -> Mapped[float | None]:
    theirs = select(column).join(Quiz, Quiz.course_id == Membership.course_id)
    theirs = theirs.where(Quiz.id == quiz_id, Membership.person_id == student_id)
    subquery = theirs.correlate_except(Membership, Quiz).scalar_subquery()
    return column_property(subquery, expire_on_flush=False)


class Participant(Base):
    """One student in one quiz."""

    __tablename__ = "participants"
    __table_args__ = (UniqueConstraint("quiz_id", "student_id"),)

    quiz_id: Mapped[int] = mapped_column(ForeignKey("quizzes.id"))
    student_id: Mapped[int] = mapped_column(ForeignKey("people.id"), index=True)
    # What the LMS said at this student's latest launch.
    lms_terms: Mapped[Terms] = mapped_column(default=Terms())
    lms_attempts_used: Mapped[int] = mapped_column(default=0)
    extension: Mapped[Terms] = mapped_column(default=Terms())
    # A teacher gave a zero for never submitting.
    zeroed: Mapped[bool] = mapped_column(default=False)
    # The page on which they last answered said that a second reader is sent their answers.
    was_told: Mapped[bool] = mapped_column(default=False)

    # Of the attempt in hand. Its clock stops when the quiz closes or the time runs out, and if it
    # is started again, `started_at` moves on by the length of the stop.
    draw: Mapped[Draw | None] = mapped_column(JSON(none_as_null=True))
    started_at: Mapped[datetime | None]
    stopped_at: Mapped[datetime | None]

    extra_time: Mapped[float | None] = _of_membership(Membership.extra_time, quiz_id, student_id)
    extra_days: Mapped[float | None] = _of_membership(Membership.extra_days, quiz_id, student_id)

    quiz: Mapped[Quiz] = relationship()
    student: Mapped[Person] = relationship()
    attempts: Mapped[list["Attempt"]] = relationship(
        back_populates="participant", order_by="Attempt.number"
    )

    @property
    def course_id(self) -> int:
        return self.quiz.course_id


class Attempt(Base):
    __tablename__ = "attempts"
    __table_args__ = (
        UniqueConstraint("participant_id", "number"),
        UniqueConstraint("participant_id", "submission_key"),
    )

    participant_id: Mapped[int] = mapped_column(ForeignKey("participants.id"))
    number: Mapped[int]
    # Sent with the answers, so that sending them twice makes one attempt.
    submission_key: Mapped[str]
    submitted_at: Mapped[datetime] = mapped_column(default=now)
    # When a teacher released it by hand.
    released_at: Mapped[datetime | None]
    # When its grade was first shown to the student or sent to the gradebook.
    seen_at: Mapped[datetime | None]
    # When the student was first shown references with it.
    references_seen_at: Mapped[datetime | None]
    # Made from a saved draft when the quiz locked. The student never pressed Submit.
    from_draft: Mapped[bool] = mapped_column(default=False)
    # Made from the draft when its time ran out. It counts as if the student had submitted it,
    # and stays `from_draft`, so that more time can be given, until they start another.
    timed_out: Mapped[bool] = mapped_column(default=False)
    # Its questions as they were shown, if that was not in the quiz's order.
    question_ids: Mapped[list[int] | None] = mapped_column(JSON(none_as_null=True))
    # A teacher had the saved draft submitted. It counts as if the student had.
    was_collected: Mapped[bool] = mapped_column(default=False)
    # By answer id, as of when the student last opened it.
    last_shown: Mapped[dict[str, Shown]] = mapped_column(JSON, default=dict)
    # Its student had been told of the second reader, by the page or on a teacher's word.
    may_be_sent: Mapped[bool] = mapped_column(default=False)
    # While set, its grades are held for the second reader's opinions. A worker clears it.
    awaits_opinions_until: Mapped[datetime | None] = mapped_column(index=True)

    participant: Mapped[Participant] = relationship(back_populates="attempts")
    answers: Mapped[list["Answer"]] = relationship(back_populates="attempt", order_by="Answer.id")

    @property
    def quiz(self) -> Quiz:
        return self.participant.quiz

    @property
    def course_id(self) -> int:
        return self.participant.course_id

    @property
    def student_id(self) -> int:
        return self.participant.student_id


class Mark(Base):
    """A teacher's mark on one answer."""

    __tablename__ = "marks"
    __table_args__ = (CheckConstraint("share >= 0 AND share <= 1", name="share"),)

    answer_id: Mapped[int] = mapped_column(ForeignKey("answers.id"), index=True)
    share: Mapped[float]
    # For each item of the rubric as it then stood, by key. None for a plain number.
    ticks: Mapped[dict[str, bool] | None] = mapped_column(JSON(none_as_null=True))
    # What the ticks earn since the rubric changed. It waits for a confirmed regrade.
    revised_share: Mapped[float | None]
    comment: Mapped[str] = mapped_column(default="")
    # "For this student only": it never spreads or trains.
    personal: Mapped[bool] = mapped_column(default=False)
    # The mark that this one spread from, to an identical answer or across a group.
    source_id: Mapped[int | None] = mapped_column(ForeignKey("marks.id"), index=True)
    marker_id: Mapped[int] = mapped_column(ForeignKey("people.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
    undone_at: Mapped[datetime | None]

    answer: Mapped["Answer"] = relationship(foreign_keys=answer_id)
    marker: Mapped[Person] = relationship()

    @property
    def decision_id(self) -> int:
        """Equal for marks that were given together."""
        return self.source_id or self.id

    @property
    def course_id(self) -> int:
        return self.answer.course_id

    @property
    def student_id(self) -> int:
        return self.answer.student_id


class PulledOut(Base):
    """A text that a marker took out of its group of like answers."""

    __tablename__ = "pulled_out"
    __table_args__ = (UniqueConstraint("question_id", "text_hash"),)

    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id", ondelete="CASCADE"))
    text_hash: Mapped[str]


class Answer(Base):
    __tablename__ = "answers"
    __table_args__ = (
        UniqueConstraint("attempt_id", "question_id"),
        Index(None, "question_id", "text_hash"),
        Index(None, "in_background", "grading_due_at"),
    )

    attempt_id: Mapped[int] = mapped_column(ForeignKey("attempts.id"))
    question_id: Mapped[int] = mapped_column(ForeignKey("questions.id"))
    # The wording that the student saw.
    wording_id: Mapped[int] = mapped_column(ForeignKey("wordings.id"))
    text: Mapped[str]
    # Equal for identical answers.
    text_hash: Mapped[str] = mapped_column()

    # The applied assessment, and the newest, which may wait for a confirmed regrade.
    assessment_id: Mapped[int | None] = mapped_column(ForeignKey("assessments.id"))
    latest_id: Mapped[int | None] = mapped_column(ForeignKey("assessments.id"))
    # The teacher's mark in force.
    mark_id: Mapped[int | None] = mapped_column(ForeignKey("marks.id", use_alter=True))

    # When its grade was first shown, if that was while the rest of its attempt was held.
    seen_at: Mapped[datetime | None]

    # When a worker may next take the answer; None once it is assessed.
    grading_due_at: Mapped[datetime | None] = mapped_column(index=True)
    grading_tries: Mapped[int] = mapped_column(default=0)
    # Nobody is waiting at a screen for it, so live answers go first.
    in_background: Mapped[bool] = mapped_column(default=False)

    # Nothing reads it. Released databases have it, and migrations drop nothing.
    worth: Mapped[float] = mapped_column(default=0.0, deferred=True)
    # How far from a teacher's mark the grader expects its newest to be. A mark leaves it as it was.
    expected_error: Mapped[float] = mapped_column(default=0.3)
    # The marking was done to the quiz's tolerance, and a teacher let the grader's doubt stand.
    is_accepted: Mapped[bool] = mapped_column(default=False)
    # Shared by answers that say much the same.
    group: Mapped[int | None]
    # The grader tends to give such an answer its group's mark, which is what a marker doubted.
    pulled_out: Mapped[bool] = column_property(
        exists()
        .where(PulledOut.question_id == question_id, PulledOut.text_hash == text_hash)
        .correlate_except(PulledOut),
        expire_on_flush=False,
    )

    attempt: Mapped[Attempt] = relationship(back_populates="answers")
    question: Mapped[Question] = relationship()
    wording: Mapped[Wording] = relationship()
    assessment: Mapped[Assessment | None] = relationship(foreign_keys=assessment_id, lazy="joined")
    latest: Mapped[Assessment | None] = relationship(foreign_keys=latest_id, lazy="joined")
    mark: Mapped[Mark | None] = relationship(foreign_keys=mark_id, post_update=True, lazy="joined")

    @property
    def grade(self) -> float | None:
        """The share of the points that counts, or None while nobody has judged the answer."""
        if self.mark:
            return self.mark.share
        if self.assessment and self.assessment.judged:
            return self.assessment.mark
        return None

    @property
    def is_seen(self) -> bool:
        """Whether the student or the gradebook has had its grade."""
        return bool(self.seen_at or self.attempt.seen_at)

    @property
    def flagged(self) -> bool:
        """Whether the answer still needs a person."""
        return bool(self.doubts)

    @property
    def doubts(self) -> list[str]:
        """Why it needs one, in sentences."""
        if self.mark or not self.latest or self.question.scoring is not Scoring.COUNTED:
            return []
        doubts = [] if self.is_accepted and self.latest.judged else self.latest.doubts
        if self.pulled_out:
            doubts.append("A marker pulled this answer out of its group, to be marked apart.")
        return doubts

    @property
    def course_id(self) -> int:
        return self.question.course_id

    @property
    def student_id(self) -> int:
        return self.attempt.student_id
