"""Whose attempts an imported student's are: someone in the roster, or a stand-in."""

from collections.abc import Sequence
from uuid import uuid4

from sqlalchemy import select, update
from sqlalchemy.orm import Session, selectinload

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission
from lti_app.courses.roster import students_of
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.grades.attempts import enter_student
from lti_app.grades.history import record
from lti_app.grades.numbering import keeping_draft
from lti_app.grades.settling import settle, take_back
from lti_app.imports.matching import taken_people
from lti_app.imports.progress import check_not_storing
from lti_app.models import (
    Answer,
    Attempt,
    Event,
    ImportedAttempt,
    ImportedStudent,
    Participant,
    Person,
    Quiz,
)
from lti_app.models.courses import UNMATCHED_PREFIX

BY_HAND = "hand"


def imported_students(session: Session, quiz: Quiz) -> Sequence[ImportedStudent]:
    return session.scalars(
        select(ImportedStudent)
        .filter_by(quiz_id=quiz.id)
        .options(selectinload(ImportedStudent.participant).selectinload(Participant.student))
        .order_by(ImportedStudent.name, ImportedStudent.id)
    ).all()


def participant_for(session: Session, quiz: Quiz, person: Person | None, name: str) -> Participant:
    """Without a person, a stand-in of this name, who is in no course and is sent no score."""
    if person is None:
        lms_id = UNMATCHED_PREFIX + uuid4().hex
        person = Person(institution_id=quiz.course.institution_id, lms_id=lms_id, name=name)
        session.add(person)
        session.flush()
    return enter_student(session, quiz, person.id)


def match_by_hand(
    session: Session, actor: Actor, quiz: Quiz, pairs: Sequence[tuple[ImportedStudent, int]]
) -> None:
    """Give unmatched students' attempts to people in the roster, named by their ids."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    check_not_storing(session, quiz)
    if not pairs:
        raise Refusal("Choose a student to match.")
    roster = {person.id: person for person in students_of(session, quiz.course)}
    taken = taken_people(session, quiz)
    for student, person_id in pairs:
        person, old = roster.get(person_id), student.participant
        if person is None or student.quiz_id != quiz.id:
            raise Refusal("Choose one of the students in this course's roster.")
        if old.student.in_lms:
            raise Conflict(f"{student.name} has just been matched to {old.student.display_name}.")
        if person.id in taken:
            raise Conflict(f"Two imported students cannot both be {person.display_name}.")
        taken.add(person.id)
        new = participant_for(session, quiz, person, student.name)
        with keeping_draft(session, new):
            _move(session, student, new)
        student.matched_by = BY_HAND
        session.execute(
            update(Event).filter_by(participant_id=old.id).values(participant_id=new.id)
        )
        stand_in = old.student
        session.delete(old)
        session.delete(stand_in)
        record(session, new, "Matched by hand to imported work", actor)
        settle(session, new)


def unmatch(session: Session, actor: Actor, student: ImportedStudent) -> bool:
    """Take the attempts back from the wrong person. Returns whether a score is left to clear."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, student.quiz_id)
    check_not_storing(session, student.quiz)
    old = student.participant
    if not old.student.in_lms:
        raise Conflict(f"{student.name} is not matched to anyone.")
    new = participant_for(session, student.quiz, None, student.name)
    with keeping_draft(session, old):
        _move(session, student, new)
    student.matched_by = ""

    # Neither history names the other student, as each can be exported or erased alone.
    record(session, old, "Imported work that was not theirs was unmatched", actor)
    record(session, new, "Unmatched from the wrong student", actor)
    return take_back(session, old)


def put_in_order(session: Session, participant: Participant) -> None:
    """Number the attempts by their times, since an earlier one can be imported later."""
    attempts = sorted(participant.attempts, key=lambda attempt: (attempt.submitted_at, attempt.id))
    if all(attempt.number == number for number, attempt in enumerate(attempts, 1)):
        return
    # By way of negative numbers, as no two may be equal at any moment.
    for attempt in attempts:
        attempt.number = -attempt.id
    session.flush()
    for number, attempt in enumerate(attempts, 1):
        attempt.number = number
    session.flush()
    session.expire(participant, ["attempts"])


def _move(session: Session, student: ImportedStudent, new: Participant) -> None:
    """Move the student's imported attempts, with the history of their answers."""
    old = student.participant
    ids = select(ImportedAttempt.attempt_id).filter_by(imported_student_id=student.id)
    for attempt in session.scalars(select(Attempt).where(Attempt.id.in_(ids))).all():
        attempt.number, attempt.participant = -attempt.id, new
    answers = select(Answer.id).where(Answer.attempt_id.in_(ids))
    history = update(Event).where(Event.participant_id == old.id, Event.answer_id.in_(answers))
    session.execute(history.values(participant_id=new.id))
    student.participant = new
    session.flush()
    for participant in (old, new):
        session.expire(participant, ["attempts"])
        put_in_order(session, participant)
