"""The commands that answer a student's request to see or erase their data."""

import json
from dataclasses import asdict
from datetime import datetime

import click
from sqlalchemy.orm import Session

from lti_app.cli.platforms import transaction
from lti_app.core.errors import NotFound
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import Institution, Person, Terms
from lti_app.privacy.erasure import erase_student
from lti_app.privacy.export import export_student, find_people

person_argument = click.argument("person_id", metavar="ID", type=click.IntRange(1, 2**31 - 1))


@click.group()
def student() -> None:
    """Export or erase one student's data."""


@student.command()
@click.argument("words")
def find(words: str) -> None:
    """List the people whose name, email, SIS id or LMS id contains WORDS."""
    click.echo("id\tname\temail\tSIS id\tinstitution")
    with transaction() as session:
        for person in find_people(session, words):
            institution = session.get_one(Institution, person.institution_id)
            cells = [str(person.id), person.name, person.email, person.sis_id, institution.name]
            click.echo("\t".join("".join(filter(str.isprintable, cell)) for cell in cells))


@student.command()
@person_argument
def export(person_id: int) -> None:
    """Print all that is stored about this person as a student, as JSON."""
    with transaction() as session:
        data = export_student(session, _person(session, person_id))
    click.echo(json.dumps(data, indent=2, default=_plain))


@student.command()
@person_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(person_id: int, yes: bool) -> None:
    """Erase this person's work, and retire every model that learnt from it."""
    with transaction() as session:
        person = _person(session, person_id)
        if not yes:
            click.confirm(f"Erase {person.display_name!r} for good?", abort=True, err=True)
        erase_student(session, COMMAND_LINE.name, person)
    click.echo(f"Erased person {person_id}. Their grades in the LMS are untouched.")


def _person(session: Session, person_id: int) -> Person:
    if person := session.get(Person, person_id):
        return person
    raise NotFound(f"There is no person {person_id}. See `shortmark student find`.")


def _plain(value: datetime | Terms) -> object:
    return value.isoformat() if isinstance(value, datetime) else asdict(value)
