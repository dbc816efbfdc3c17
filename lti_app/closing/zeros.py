"""Zeros for students who never submitted."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission
from lti_app.courses.roster import not_submitted
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.attempts import enter_student
from lti_app.grades.history import record
from lti_app.grades.settling import settle, take_back
from lti_app.grades.terms import terms_for
from lti_app.models import Participant, Person, Quiz
from lti_app.models.courses import UNMATCHED_PREFIX


@dataclass(frozen=True)
class Absentee:
    person: Person
    # Their deadline, if it is still to come.
    has_until: datetime | None
    has_draft: bool

    @property
    def deserves_zero(self) -> bool:
        return not self.has_until and not self.has_draft


def absentees(session: Session, quiz: Quiz, with_drafts: Collection[int]) -> list[Absentee]:
    """Students with neither an attempt nor a zero. `with_drafts` has people's ids."""
    query = select(Participant).filter_by(quiz_id=quiz.id).where(~Participant.attempts.any())
    known = {participant.student_id: participant for participant in session.scalars(query)}
    usual = quiz.lms_terms.over(quiz.terms)
    class_has_until = _if_to_come(usual.due_at or usual.locks_at)
    found = []
    for person in not_submitted(session, quiz):
        participant = known.get(person.id)
        if not (participant and participant.zeroed):
            has_until = extended_until(participant) if participant else None
            found.append(Absentee(person, has_until or class_has_until, person.id in with_drafts))
    return found


def has_unmatched(session: Session, quiz: Quiz) -> bool:
    students = select(Person.id).join(Participant).where(Participant.quiz_id == quiz.id)
    return bool(session.scalar(students.where(Person.lms_id.startswith(UNMATCHED_PREFIX)).limit(1)))


def extended_until(participant: Participant) -> datetime | None:
    """When this student's own time runs out, whether given here or in the LMS."""
    quiz = participant.quiz
    own, usual = terms_for(participant), quiz.lms_terms.over(quiz.terms)
    # Canvas may tell a teacher one student's lock date, so it is not taken for the class's.
    pairs = [(own.due_at, usual.due_at), (own.locks_at, quiz.terms.locks_at)]
    extended = [date for date, usual_date in pairs if date and date != usual_date]
    return _if_to_come(max(extended, default=None))


def _if_to_come(date: datetime | None) -> datetime | None:
    return date if date and date > now() else None


def zeroed(session: Session, quiz: Quiz) -> list[Participant]:
    """Those whose zero stands. An attempt takes a zero's place."""
    query = (
        select(Participant)
        .filter_by(quiz_id=quiz.id, zeroed=True)
        .where(~Participant.attempts.any())
        .options(selectinload(Participant.student))
    )
    return sorted(session.scalars(query), key=lambda each: each.student.display_name.casefold())


def give_zeros(session: Session, actor: Actor, quiz: Quiz, person_ids: Collection[int]) -> int:
    """Give a zero to those of these students who still have no attempt. Returns how many."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    if not quiz.points:
        raise Refusal("This quiz has no points, so there is no zero to give.")
    chosen = [each.person for each in absentees(session, quiz, ()) if each.person.id in person_ids]
    for person in chosen:
        participant = enter_student(session, quiz, person.id)
        participant.zeroed = True
        settle(session, participant)
        record(session, participant, "Given a zero for never submitting", actor)
    return len(chosen)


def undo_zero(session: Session, actor: Actor, participant: Participant) -> bool:
    """Returns whether the zero may have reached the gradebook, where it stays until cleared."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, participant.quiz_id)
    if not participant.zeroed or participant.attempts:
        raise Refusal(f"{participant.student.display_name} no longer has a zero to undo.")
    participant.zeroed = False
    record(session, participant, "Zero undone", actor)
    return take_back(session, participant)
