"""The course's members, as the LMS lists them."""

from collections.abc import Sequence
from contextlib import closing
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Role
from lti_app.db.database import Database, get_or_create, lock_rows
from lti_app.db.leases import Backlog
from lti_app.db.queue import Queue, wake
from lti_app.db.retries import run_leased
from lti_app.lti.failures import LmsFailure
from lti_app.lti.message import MOODLE, Message
from lti_app.lti.roles import course_role
from lti_app.lti.services import Services
from lti_app.models import Attempt, Course, Membership, Participant, Person, Quiz

FRESH_FOR = timedelta(minutes=10)
ROSTERS = Backlog(Course, Course.roster_due_at, timedelta(minutes=5))


def request_roster(session: Session, course: Course, *, even_if_fresh: bool = False) -> None:
    is_fresh = course.roster_read_at and now() - course.roster_read_at < FRESH_FOR
    if course.roster_url and (even_if_fresh or course.roster_error or not is_fresh):
        course.roster_due_at = now()
        wake(session, Queue.DELIVERY)


def read_next_roster(database: Database) -> bool:
    """Read one roster that has been asked for. Returns whether there was one."""
    with database() as session:
        lease = ROSTERS.claim_next(session)
        if lease and (cause := run_leased(session, lease, _read)):
            lease.row.roster_error = (
                f"Shortmark failed ({cause}). If it fails again, tell whoever runs Shortmark."
            )
            session.commit()
    return lease is not None


def _read(session: Session, course: Course) -> None:
    assert course.platform and course.roster_url
    try:
        with closing(Services(session, course.platform, course.institution.product)) as lms:
            members = lms.read_roster(course.roster_url)
    except LmsFailure as failure:
        course.roster_error = str(failure)
    else:
        # A launch locks one row of each of these kinds, so this holds only one kind at a time.
        members.sort(key=lambda member: Message(member).text("user_id"))
        people = [_store_person(session, course, Message(member)) for member in members]
        session.commit()
        _store_memberships(session, course, people, members)
        session.commit()
        course.roster_read_at, course.roster_error = now(), ""


def _store_person(session: Session, course: Course, fields: Message) -> Person:
    person = get_or_create(
        session, Person, institution_id=course.institution_id, lms_id=fields.text("user_id")
    )
    person.name = fields.name or person.name
    person.email = fields.text("email") or person.email
    person.sis_id = fields.text("lis_person_sourcedid") or person.sis_id
    return person


def _store_memberships(
    session: Session, course: Course, people: list[Person], members: list[dict[str, Any]]
) -> None:
    lock_rows(session, Membership, Membership.course_id == course.id)
    session.execute(update(Membership).filter_by(course_id=course.id).values(active=False))
    for person, member in zip(people, members, strict=True):
        membership = get_or_create(session, Membership, course_id=course.id, person_id=person.id)
        membership.active = member.get("status", "Active") == "Active"
        # Moodle lists non-editing teachers as learners, so their launch knows better.
        if not (membership.launched_at and course.institution.product == MOODLE):
            membership.role = course_role(member.get("roles", []))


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
