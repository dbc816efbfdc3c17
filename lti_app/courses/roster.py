"""The course's members, as the LMS lists them."""

from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.clock import now
from lti_app.database import Database, get_or_create
from lti_app.lti.failures import LmsFailure
from lti_app.lti.message import MOODLE, Message
from lti_app.lti.roles import course_role
from lti_app.lti.services import Services
from lti_app.models import Attempt, Course, Membership, Participant, Person, Quiz
from lti_app.queue import Queue, wake
from lti_app.roles import Role

FRESH_FOR = timedelta(minutes=10)
LEASE = timedelta(minutes=5)


def request_roster(session: Session, course: Course, *, even_if_fresh: bool = False) -> None:
    is_fresh = course.roster_read_at and now() - course.roster_read_at < FRESH_FOR
    if course.roster_url and (even_if_fresh or not is_fresh):
        course.roster_due_at = now()
        wake(session, Queue.DELIVERY)


def read_next_roster(database: Database) -> bool:
    """Read one roster that has been asked for. Returns whether there was one."""
    with database() as session:
        is_due = Course.roster_due_at <= now()
        if (course_id := session.scalar(select(Course.id).where(is_due).limit(1))) is None:
            return False
        claim = update(Course).where(Course.id == course_id, is_due)
        course = session.scalar(claim.values(roster_due_at=now() + LEASE).returning(Course))
        session.commit()
        if course is None:
            return True

        assert course.platform and course.roster_url
        try:
            with closing(Services(session, course.platform, course.institution.product)) as lms:
                _store(session, course, lms.read_roster(course.roster_url))
        except LmsFailure as failure:
            course.roster_error = str(failure)
        course.roster_due_at = None
        session.commit()
    return True


def _store(session: Session, course: Course, members: list[dict[str, Any]]) -> None:
    session.execute(update(Membership).filter_by(course_id=course.id).values(active=False))
    for member in members:
        fields = Message(member)
        person = get_or_create(
            session, Person, institution_id=course.institution_id, lms_id=fields.text("user_id")
        )
        person.name = fields.name or person.name
        person.email = fields.text("email") or person.email
        person.sis_id = fields.text("lis_person_sourcedid") or person.sis_id
        membership = get_or_create(session, Membership, course_id=course.id, person_id=person.id)
        membership.active = member.get("status", "Active") == "Active"
        # Moodle lists non-editing teachers as learners, so their launch knows better.
        if not (membership.launched_at and course.institution.product == MOODLE):
            membership.role = course_role(member.get("roles", []))
    course.roster_read_at = now()
    course.roster_error = ""


def students_of(session: Session, course: Course) -> Sequence[Person]:
    return session.scalars(
        select(Person)
        .join(Membership)
        .filter_by(course_id=course.id, role=Role.STUDENT, active=True)
        .order_by(Person.name, Person.id)
    ).all()


def not_submitted(session: Session, quiz: Quiz) -> list[Person]:
    submitted = set(
        session.scalars(
            select(Participant.student_id).join(Attempt).where(Participant.quiz == quiz)
        )
    )
    return [person for person in students_of(session, quiz.course) if person.id not in submitted]
