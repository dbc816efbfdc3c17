"""The course's members, as the LMS lists them."""

from collections.abc import Sequence
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Permission, Role
from lti_app.courses.student_groups import follow_terms_in_course, note_lms_groups
from lti_app.db.database import Database
from lti_app.db.leases import Backlog
from lti_app.db.locks import lock_rows
from lti_app.db.queue import Queue, wake
from lti_app.db.reach import EVERYONE, Reach
from lti_app.db.retries import run_leased
from lti_app.db.rows import get_or_create
from lti_app.lti.failures import LmsFailure
from lti_app.lti.message import CANVAS, MOODLE, Message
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
            sections = _read_sections(session, lms, course)
    except LmsFailure as failure:
        course.roster_error = str(failure)
    else:
        # A launch locks one row of each of these kinds, so this holds only one kind at a time.
        members.sort(key=lambda member: Message(member).text("user_id"))
        people = [_store_person(session, course, Message(member)) for member in members]
        session.commit()
        _store_memberships(session, course, people, members)
        session.commit()
        _store_sections(session, course, people, sections)
        course.roster_read_at, course.roster_error = now(), ""


def _read_sections(session: Session, lms: Services, course: Course) -> dict[str, dict[str, str]]:
    """By user id. Canvas gives them only for one activity, and those who are assigned it."""
    placed = select(Quiz.link_id).filter_by(course_id=course.id).where(Quiz.link_id.is_not(None))
    link_id = session.scalar(placed.order_by(Quiz.id.desc()).limit(1))
    sections = {}
    if link_id and course.roster_url and course.institution.product == CANVAS:
        # The activity may have been deleted. Each student's own launch tells too.
        with suppress(LmsFailure):
            for member in lms.read_roster(course.roster_url, link_id):
                for claims in member.get("message") or ():
                    if (groups := Message(claims).groups) is not None:
                        sections[Message(member).text("user_id")] = groups
    return sections


def _store_sections(
    session: Session, course: Course, people: list[Person], sections: dict[str, dict[str, str]]
) -> None:
    has_moved = False
    for person in (each for each in people if each.lms_id in sections):
        if note_lms_groups(session, course.id, person.id, sections[person.lms_id]):
            session.commit()
            has_moved = True
    if has_moved:
        follow_terms_in_course(session, course.id)
        session.commit()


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
    session.execute(
        update(Membership)
        .filter_by(course_id=course.id)
        .values(active=False, listed_as_learner=False)
    )
    for person, member in zip(people, members, strict=True):
        membership = get_or_create(session, Membership, course_id=course.id, person_id=person.id)
        membership.active = member.get("status", "Active") == "Active"
        role, is_moodle = course_role(member.get("roles", [])), course.institution.product == MOODLE
        # Moodle lists non-editing teachers as learners, so their launch knows better.
        membership.listed_as_learner = is_moodle and role is Role.STUDENT
        if not (membership.launched_at and is_moodle):
            membership.role = role


def staff_and_students(
    session: Session, course: Course
) -> tuple[list[Membership], list[Membership]]:
    active = select(Membership).filter_by(course_id=course.id, active=True).join(Membership.person)
    members = session.scalars(active.order_by(Person.name, Person.id)).all()
    students = [each for each in members if each.role.may(Permission.TAKE)]
    return [each for each in members if not each.role.may(Permission.TAKE)], students


def students_of(session: Session, course: Course, reach: Reach = EVERYONE) -> Sequence[Person]:
    return session.scalars(
        select(Person)
        .join(Membership)
        .filter_by(course_id=course.id, role=Role.STUDENT, active=True)
        .where(reach.has_student(Person.id))
        .order_by(Person.name, Person.id)
    ).all()


def not_submitted(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> list[Person]:
    submitted = set(
        session.scalars(
            select(Participant.student_id).join(Attempt).where(Participant.quiz == quiz)
        )
    )
    return [
        person for person in students_of(session, quiz.course, reach) if person.id not in submitted
    ]
