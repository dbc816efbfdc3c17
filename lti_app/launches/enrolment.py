"""Records who launched, from which course."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.roles import Permission, Role
from lti_app.courses.roster import request_roster
from lti_app.db.rows import get_or_create
from lti_app.lti import names
from lti_app.lti.message import MOODLE, Message
from lti_app.lti.roles import is_system_admin
from lti_app.models import Course, Institution, Membership, Person, Platform


def enrol(session: Session, platform: Platform, message: Message) -> Membership:
    institution = get_or_create(
        session,
        Institution,
        platform_id=platform.linked_to_id or platform.id,
        guid=message.institution_guid,
    )
    institution.name = message.text("name", "tool_platform")
    institution.product = message.product

    key = {"institution_id": institution.id, "lms_id": message.text("sub")}
    # A write waits for an erasure on both databases. They then arrive as someone new.
    session.execute(update(Person).filter_by(**key).values(name=Person.name))
    person = get_or_create(session, Person, **key)
    person.name = message.name or person.name
    person.email = message.text("email") or person.email
    sis_id = message.text("person_sourcedid", "lis")
    if sis_id and not sis_id.startswith("$"):
        person.sis_id = sis_id

    course = get_or_create(
        session, Course, institution_id=institution.id, lms_id=message.text("id", "context")
    )
    course.title = message.text("title", "context") or course.title
    _note_services(course, platform, message)

    membership = get_or_create(session, Membership, course_id=course.id, person_id=person.id)
    is_new = membership.launched_at is None and membership.role is Role.OBSERVER
    membership.role = _believed_role(message, person)
    if (
        is_new
        and membership.role is Role.TEACHER
        and message.product == MOODLE
        and course.roster_read_at
    ):
        # Only the roster tells a teacher from a tutor, so until it is read again they are a tutor.
        membership.listed_as_learner = True
        request_roster(session, course, even_if_fresh=True)
    if message.groups is not None:
        membership.lms_confines = message.is_confined
    membership.active = True
    membership.launched_at = now()
    if message.deep_linking is not None and message.role.may(Permission.WRITE):
        membership.edits_course = True
        membership.named_assistant = membership.listed_as_learner = False
    return membership


def _believed_role(message: Message, person: Person) -> Role:
    """Whoever edits a Canvas link can set its permissions, so alone they reach no other course."""
    is_vouched_for = is_system_admin(message.lti_roles) or person.is_confirmed_admin
    return Role.TEACHER if message.role is Role.ADMIN and not is_vouched_for else message.role


def _note_services(course: Course, platform: Platform, message: Message) -> None:
    # A launch that offers no service, as Moodle's deep linking may, takes none away.
    course.platform = platform
    course.scopes = message.scopes or course.scopes
    course.line_items_url = message.text("lineitems", names.AGS_CLAIM) or course.line_items_url
    course.roster_url = (
        message.text("context_memberships_url", names.NRPS_CLAIM) or course.roster_url
    )
