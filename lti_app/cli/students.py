"""The commands that answer a student's request to see or erase their data."""

import json
from dataclasses import asdict
from datetime import datetime

import click

from lti_app.admin.administrators import find_person
from lti_app.cli.installation import transaction
from lti_app.cli.listing import print_table
from lti_app.db.manager import COMMAND_LINE
from lti_app.db.rows import MAX_INTEGER
from lti_app.models import Institution, Terms
from lti_app.privacy.erasure import erase_student
from lti_app.privacy.export import export_student, find_people

person_argument = click.argument("person_id", metavar="ID", type=click.IntRange(1, MAX_INTEGER))


@click.group()
def student() -> None:
    """Export or erase one student's data."""


@student.command()
@click.argument("words")
def find(words: str) -> None:
    """List the people whose name, email, SIS id or LMS id contains WORDS."""
    with transaction() as session:
        rows = [
            (p.id, p.name, p.email, p.sis_id, session.get_one(Institution, p.institution_id).name)
            for p in find_people(session, words)
        ]
    print_table(["id", "name", "email", "SIS id", "institution"], rows)


@student.command()
@person_argument
def export(person_id: int) -> None:
    """Print all that is stored about this person as a student, as JSON."""
    with transaction() as session:
        data = export_student(session, find_person(session, person_id))
    click.echo(json.dumps(data, indent=2, default=_plain))


@student.command()
@person_argument
@click.option("--yes", is_flag=True, help="Do not ask first.")
def erase(person_id: int, yes: bool) -> None:
    """Erase this person's work, and retire every model that learnt from it."""
    with transaction() as session:
        person = find_person(session, person_id)
        if not yes:
            click.confirm(f"Erase {person.display_name!r} for good?", abort=True, err=True)
        erase_student(session, COMMAND_LINE.name, person)
    click.echo(f"Erased person {person_id}. Their grades in the LMS are untouched.")


def _plain(value: datetime | Terms) -> object:
    return value.isoformat() if isinstance(value, datetime) else asdict(value)
