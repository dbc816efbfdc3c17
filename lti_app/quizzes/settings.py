"""Changing a quiz's title, terms and policies."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

from sqlalchemy import ColumnElement, false, select, true
from sqlalchemy.orm import Session

from lti_app.core.errors import BadField, Conflict
from lti_app.core.form_input import fingerprint
from lti_app.core.formatting import number
from lti_app.db.actor import Actor
from lti_app.deliveries.columns import in_column
from lti_app.grades.history import record
from lti_app.grades.moves import Move
from lti_app.grades.settling import participants_with_work, settle_class
from lti_app.grades.totals import Total, gradebook_total
from lti_app.models import (
    HAS_RIVAL_DRAFT,
    Attempt,
    CountingPolicy,
    Delivery,
    Participant,
    Quiz,
    ReleasePolicy,
    RevealPolicy,
    Terms,
)
from lti_app.quizzes.operations import lock_to_change
from lti_app.quizzes.values import checked_title

MAX_ATTEMPTS, MAX_ANSWER_TRIES = 1000, 100
MAX_MINUTES = 7 * 24 * 60
MAX_TOLERANCE, MAX_BOUNDARIES = 0.5, 20
_RELEASE_WORDS = {
    ReleasePolicy.AT_ONCE: "at once",
    ReleasePolicy.EACH_WHEN_SURE: "one by one, when the grader is sure",
    ReleasePolicy.WHEN_SURE: "when the grader is sure",
    ReleasePolicy.AFTER_REVIEW: "after a teacher's review",
}


@dataclass(frozen=True)
class QuizSettings:
    title: str
    terms: Terms
    counting: CountingPolicy
    release: ReleasePolicy
    reveal: RevealPolicy
    tolerance: float
    boundaries: list[float]
    max_tries: int
    takes_answers: bool
    shuffles_questions: bool
    shuffles_options: bool

    @classmethod
    def of(cls, quiz: Quiz) -> "QuizSettings":
        return cls(*(getattr(quiz, field.name) for field in fields(cls)))

    def put_on(self, quiz: Quiz) -> None:
        for field in fields(self):
            setattr(quiz, field.name, getattr(self, field.name))


@dataclass(frozen=True)
class MovedGrade:
    name: str
    before: Total | None
    after: Total | None

    @property
    def may_drop(self) -> bool:
        """A held attempt that starts to count will replace the grade, whatever it is worth."""
        return bool(self.before and (not self.after or self.after.share < self.before.share))


class LowersGrades(Conflict):
    def __init__(self, moved: Sequence[MovedGrade]) -> None:
        super().__init__("This change would lower grades, and has not been saved.")
        self.moved = moved
        self.confirmation = fingerprint(moved)


def change_settings(
    session: Session,
    actor: Actor,
    quiz: Quiz,
    settings: QuizSettings,
    *,
    seen: str,
    confirmation: str = "",
) -> int:
    """Returns how many grades moved. After a refusal, the caller rolls back.

    `seen` is the fingerprint of the settings that the author started from. `confirmation` comes
    from a LowersGrades, and holds only while the same grades would move in the same way.
    """
    settings = replace(settings, title=checked_title(settings.title))
    check_terms(settings.terms)
    check_tolerance(settings.tolerance)
    _check_tries(settings)
    if len(settings.boundaries) > MAX_BOUNDARIES or not all(
        0 < b <= 1 for b in settings.boundaries
    ):
        message = f"Give up to {MAX_BOUNDARIES} grade boundaries, each above 0% and at most 100%."
        raise BadField(message, "boundaries")
    lock_to_change(session, actor, quiz)
    before = QuizSettings.of(quiz)
    if settings == before:
        return 0
    if seen != fingerprint(before):
        raise Conflict(
            "Someone else changed these settings while you were editing them, so yours were not "
            "saved. Compare the two, and save again to replace theirs."
        )

    affected = participants_with_work(session, quiz, _may_move(before, settings))
    totals = {participant: gradebook_total(participant) for participant in affected}
    settings.put_on(quiz)
    moves = [Move(each, total, gradebook_total(each)) for each, total in totals.items()]
    moves = [move for move in moves if move.before != move.after]
    moves.sort(key=lambda move: (move.participant.student.display_name, move.participant.id))
    moved = _as_in_gradebook(session, quiz, moves)
    if any(grade.may_drop for grade in moved) and confirmation != fingerprint(moved):
        raise LowersGrades(moved)
    for move, grade in zip(moves, moved, strict=True):
        record(session, move.participant, _describe_move(before, settings, grade), actor)
    settle_class(session, {participant.id for participant in affected})
    return len(moves)


def _may_move(before: QuizSettings, after: QuizSettings) -> ColumnElement[bool]:
    """Whose grade the change can affect. Reading a whole class would hold the lock for seconds."""
    if after.release is not before.release:
        return true()
    if after.counting is not before.counting:
        return Participant.attempts.any(Attempt.number > 1)
    return HAS_RIVAL_DRAFT if after.terms != before.terms else false()


def _as_in_gradebook(session: Session, quiz: Quiz, moves: list[Move]) -> list[MovedGrade]:
    """While the counting attempt is held, the gradebook still shows an earlier one's score."""
    sent = select(Delivery).join(Delivery.participant).where(Participant.quiz_id == quiz.id)
    left_there = {
        delivery.participant_id: Total(delivery.earned, delivery.possible)
        for delivery in session.scalars(sent.where(Delivery.sent_at.is_not(None)))
    }
    return [
        MovedGrade(
            move.participant.student.display_name,
            in_column(quiz, move.before or left_there.get(move.participant.id)),
            in_column(quiz, move.after),
        )
        for move in moves
    ]


def _describe_move(before: QuizSettings, after: QuizSettings, grade: MovedGrade) -> str:
    causes = []
    if after.counting is not before.counting:
        causes.append(f"the {after.counting} attempt counts")
    if after.release is not before.release:
        causes.append(f"grades are released {_RELEASE_WORDS[after.release]}")
    causes = causes or ["the quiz has other dates"]
    old, new = (
        f"{number(total.earned)} / {number(total.possible)}" if total else "held"
        for total in (grade.before, grade.after)
    )
    return f"Settings changed so that {' and '.join(causes)}: from {old} to {new}"


def check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance <= MAX_TOLERANCE:
        raise BadField(f"The tolerance must be from 0% to {MAX_TOLERANCE:.0%}.", "tolerance")


def _check_tries(settings: QuizSettings) -> None:
    if not 0 <= settings.max_tries <= MAX_ANSWER_TRIES:
        raise BadField(f"Checks must be from 0 to {MAX_ANSWER_TRIES}.", "max_tries")
    if settings.max_tries and settings.release is not ReleasePolicy.AT_ONCE:
        raise BadField(
            "A check shows its mark straight away. Set checks to 0, or release grades at once.",
            "max_tries",
        )


def check_terms(terms: Terms) -> None:
    if terms.attempts is not None and not 1 <= terms.attempts <= MAX_ATTEMPTS:
        raise BadField(f"Attempts must be from 1 to {MAX_ATTEMPTS:,}, or empty.", "attempts")
    if terms.minutes is not None and not 1 <= terms.minutes <= MAX_MINUTES:
        message = f"The time limit must be from 1 to {MAX_MINUTES:,} minutes, or empty."
        raise BadField(message, "minutes")
    if terms.opens_at and terms.due_at and terms.due_at <= terms.opens_at:
        raise BadField("The due date must be after the quiz opens.", "due_at")
    if terms.opens_at and terms.locks_at and terms.locks_at <= terms.opens_at:
        raise BadField("The lock date must be after the quiz opens.", "locks_at")
    if terms.due_at and terms.locks_at and terms.locks_at < terms.due_at:
        raise BadField("The lock date cannot be before the due date.", "locks_at")
