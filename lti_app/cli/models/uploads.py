"""The commands that give a course more to learn from."""

from pathlib import Path

import click

from lti_app.cli.listing import print_table
from lti_app.cli.models.arguments import course_argument, file_argument, open_course
from lti_app.cli.tables import read_file
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import UploadUse
from lti_app.retraining import uploads


@click.command()
@course_argument
@file_argument
@click.option("--material", is_flag=True, help="It is course material, not marked answers.")
def upload(course_id: int, file: Path, material: bool) -> None:
    """Give a course marked answers, or material, for its next retraining."""
    kind, data = UploadUse.MATERIAL if material else UploadUse.MARKS, read_file(file)
    with open_course(course_id) as (session, course):
        outcome = uploads.add_upload(session, COMMAND_LINE, course, kind, data, file.name)
    click.echo(outcome)


@click.command("uploads")
@course_argument
@click.option("--remove", type=int, metavar="ID", help="Remove this one first.")
def list_uploads(course_id: int, remove: int | None) -> None:
    """List a course's uploads."""
    with open_course(course_id) as (session, course):
        if remove is not None:
            uploads.remove_upload(session, COMMAND_LINE, course, remove)
        rows = [(u.id, u.name, uploads.size_of(u)) for u in uploads.uploads_of(session, course)]
    print_table(["id", "name", "holds"], rows)
