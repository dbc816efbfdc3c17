"""The course and the file that a command names."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from sqlalchemy.orm import Session

from lti_app.cli.installation import transaction
from lti_app.cli.tables import FILE
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import Course

course_argument = click.argument("course_id", type=int)
file_argument = click.argument("file", type=FILE)


@contextmanager
def open_course(course_id: int) -> Iterator[tuple[Session, Course]]:
    with transaction() as session:
        yield session, COMMAND_LINE.find_course(session, course_id)
