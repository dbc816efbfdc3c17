"""Where each student stands in a quiz."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from lti_app.core.names import folded
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import held_attempts
from lti_app.grades.terms import is_late
from lti_app.grades.totals import Total, counting_attempt, gradebook_total, is_held, total_of
from lti_app.models import Attempt, Delivery, Participant, Person, Quiz, Scoring


@dataclass(frozen=True)
class StudentResult:
    """A student's counting attempt, or their zero for never submitting."""

    participant: Participant
    attempt: Attempt | None
    delivery: Delivery | None

    @property
    def total(self) -> Total | None:
        return total_of(self.attempt) if self.attempt else gradebook_total(self.participant)

    @property
    def late(self) -> bool:
        return self.attempt is not None and is_late(self.attempt)

    @property
    def state(self) -> str:
        return state_of(self.attempt) if self.attempt else "zero"

    @property
    def held(self) -> list[Attempt]:
        return [attempt for attempt in self.participant.attempts if state_of(attempt) == "held"]


def state_of(attempt: Attempt) -> str:
    counted = [a for a in attempt.answers if a.question.scoring is Scoring.COUNTED]
    if any(not answer.assessment and not answer.mark for answer in counted):
        return "grading"
    if is_held(attempt):
        return "held"
    if total_of(attempt) is None:
        return "unmarked"
    return "flagged" if any(answer.flagged for answer in counted) else "released"


def participant_ids(
    session: Session,
    quiz: Quiz,
    search: str = "",
    *,
    only_held: bool = False,
    reach: Reach = EVERYONE,
) -> list[int]:
    """Those who have submitted or been given a zero, in order of name."""
    query = (
        select(Participant.id, Person.name, Person.email, Person.sis_id, Person.id)
        .join(Participant.student)
        .where(Participant.quiz_id == quiz.id, Participant.attempts.any() | Participant.zeroed)
        .where(reach.has_student(Participant.student_id))
    )
    if only_held:
        held = held_attempts(quiz, Attempt.participant_id).correlate(None)
        query = query.where(Participant.id.in_(held))
    # In Python, because SQLite knows the case of no letter outside ASCII.
    named = [
        (folded(name), row_id)
        for row_id, name, email, sis_id, person_id in session.execute(query)
        if matches(search, name or f"Anonymous {person_id}", email, sis_id)
    ]
    return [row_id for _, row_id in sorted(named)]


def matches(search: str, *details: str) -> bool:
    return all(word in folded(" ".join(details)) for word in folded(search).split())


def load_participants(session: Session, ids: Sequence[int]) -> list[Participant]:
    """In the order given, with all that their totals need."""
    query = select(Participant).where(Participant.id.in_(ids))
    loaded = session.scalars(
        query.options(
            selectinload(Participant.student),
            selectinload(Participant.attempts).selectinload(Attempt.answers),
        )
    )
    by_id = {participant.id: participant for participant in loaded}
    return [by_id[row_id] for row_id in ids if row_id in by_id]


def results_of(session: Session, ids: Sequence[int]) -> list[StudentResult]:
    deliveries = {
        delivery.participant_id: delivery
        for delivery in session.scalars(select(Delivery).where(Delivery.participant_id.in_(ids)))
    }
    return [
        StudentResult(participant, counting_attempt(participant), deliveries.get(participant.id))
        for participant in load_participants(session, ids)
    ]
