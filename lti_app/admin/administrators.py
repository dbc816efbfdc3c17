"""The Canvas administrators whom an operator lets reach their whole institution."""

from collections.abc import Sequence

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import NotFound
from lti_app.core.roles import Role
from lti_app.db.audit import audit
from lti_app.db.manager import COMMAND_LINE
from lti_app.db.rows import is_id
from lti_app.models import Launch, Membership, Person


def confirmed_administrators(session: Session) -> Sequence[Person]:
    query = select(Person).filter_by(is_confirmed_admin=True).order_by(Person.id)
    return session.scalars(query).all()


def confirm(session: Session, person_id: int) -> Person:
    """It counts from their next launch, and only while Canvas gives them the permissions too."""
    person = find_person(session, person_id)
    person.is_confirmed_admin = True
    audit(session, COMMAND_LINE.name, f"Confirmed person {person.id} as an LMS administrator.")
    return person


def revoke(session: Session, person_id: int) -> Person:
    person = find_person(session, person_id)
    if not person.is_confirmed_admin:
        raise NotFound(f"Person {person_id} is not confirmed. See `shortmark admin confirmed`.")
    person.is_confirmed_admin = False
    theirs = Launch.membership_id.in_(select(Membership.id).filter_by(person_id=person.id))
    open_as_admin = update(Launch).where(theirs, Launch.role == Role.ADMIN)
    session.execute(open_as_admin.values(role=Role.TEACHER))
    audit(session, COMMAND_LINE.name, f"Revoked person {person.id} as an LMS administrator.")
    return person


def find_person(session: Session, person_id: int) -> Person:
    if is_id(person_id) and (person := session.get(Person, person_id)):
        return person
    raise NotFound(f"There is no person {person_id}. See `shortmark student find`.")
