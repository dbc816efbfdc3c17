"""Removes students' work, and nobody else's grade with it."""

from datetime import datetime, timedelta

from sqlalchemy import ColumnElement, delete, exists, func, or_, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.audit import audit
from lti_app.db.database import Database
from lti_app.db.locks import lock_quiz, lock_quizzes, lock_rows
from lti_app.db.manager import SHORTMARK
from lti_app.grades.removal import delete_answers
from lti_app.grades.twins import possible_twins
from lti_app.models import (
    Answer,
    Attempt,
    Base,
    CachedFeatures,
    Course,
    Delivery,
    Draft,
    Event,
    Membership,
    Participant,
    Person,
    Quiz,
)
from lti_app.retraining.retiring import forget_participants

_STUDENT_ROLES = (Role.STUDENT, Role.TEST_STUDENT)


def erase_student(session: Session, who: str, student: Person) -> None:
    """Someone who also teaches keeps their name, as their marks on others' work carry it."""
    # A stand-in never launches, and is deleted by whoever holds its quiz's lock.
    if student.in_lms:
        lock_rows(session, Person, Person.id == student.id)
        lock_rows(session, Membership, Membership.person_id == student.id)
    _erase_work(session, Participant.student_id == student.id)
    audit(session, who, f"Erased the work of person {student.id}.")
    session.execute(
        delete(Membership)
        .filter_by(person_id=student.id)
        .where(Membership.role.in_(_STUDENT_ROLES))
    )
    session.execute(delete(Person).where(Person.id == student.id, _is_unreferenced()))


def apply_retention(database: Database, days: int) -> None:
    """Empty each quiz in which no student or teacher has done anything for this long."""
    cutoff = now() - timedelta(days=days)
    with database() as session:
        has_students = exists().where(Participant.quiz_id == Quiz.id)
        for quiz in session.scalars(select(Quiz).where(has_students, _is_idle(cutoff))).all():
            lock_quiz(session, quiz.id)
            if session.scalar(select(Quiz.id).where(Quiz.id == quiz.id, _is_idle(cutoff))):
                _erase_work(session, Participant.quiz_id == quiz.id)
                description = f"Removed students' work in quiz {quiz.id} after {days} days."
                audit(session, SHORTMARK.name, description, quiz.course)
            session.commit()

        roster_read_at = select(Course.roster_read_at).where(Course.id == Membership.course_id)
        has_work = exists().where(
            Participant.student_id == Membership.person_id,
            Participant.quiz_id == Quiz.id,
            Quiz.course_id == Membership.course_id,
        )
        session.execute(
            delete(Membership).where(
                Membership.role.in_(_STUDENT_ROLES),
                func.coalesce(Membership.launched_at, cutoff) <= cutoff,
                func.coalesce(roster_read_at.scalar_subquery(), cutoff) <= cutoff,
                ~has_work,
            )
        )
        session.commit()  # People are locked before memberships.
        session.execute(delete(Person).where(_is_unreferenced()))
        session.commit()


def _is_idle(cutoff: datetime) -> ColumnElement[bool]:
    in_quiz = Participant.quiz_id == Quiz.id
    recently = [
        select(model.id).join(Participant).where(in_quiz, time > cutoff).exists()
        for model, time in [
            (Attempt, Attempt.submitted_at),
            (Draft, Draft.saved_at),
            (Event, Event.created_at),
        ]
    ]
    launched = (
        select(Membership.id)
        .join(Participant, Participant.student_id == Membership.person_id)
        .where(in_quiz, Membership.course_id == Quiz.course_id, Membership.launched_at > cutoff)
    )
    return (Quiz.created_at < cutoff) & ~or_(*recently, launched.exists())


def _is_unreferenced() -> ColumnElement[bool]:
    """Whether no row of any table would be left pointing at this person."""
    references = [
        exists().where(key.parent == Person.id)
        for table in Base.metadata.tables.values()
        for key in table.foreign_keys
        if key.column.table is Person.__table__ and key.ondelete is None
    ]
    return ~or_(*references)


def _erase_work(session: Session, participants: ColumnElement[bool]) -> None:
    quiz_ids = set(session.scalars(select(Participant.quiz_id).where(participants)))
    lock_quizzes(session, quiz_ids)
    going = select(Participant.id).where(participants, Participant.quiz_id.in_(quiz_ids))
    ids = session.scalars(going).all()
    forget_participants(session, ids)
    session.flush()

    attempts = select(Attempt.id).where(Attempt.participant_id.in_(ids))
    _delete(session, Event, Event.participant_id.in_(ids))
    _delete(session, Delivery, Delivery.participant_id.in_(ids))
    delete_answers(session, Answer.attempt_id.in_(attempts))
    _delete(session, Attempt, Attempt.participant_id.in_(ids))
    _delete(session, Participant, Participant.id.in_(ids))
    # Features are stored under keys that name no student, so all of the quizzes' go, with those of
    # any question that the marks travelled to.
    _delete(session, CachedFeatures, CachedFeatures.question_id.in_(possible_twins(quiz_ids)))


def _delete(session: Session, model: type[Base], rows: ColumnElement[bool]) -> None:
    session.execute(delete(model).where(rows), execution_options={"synchronize_session": False})
