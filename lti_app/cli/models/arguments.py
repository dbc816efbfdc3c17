"""The course and the file that a command names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from sqlalchemy.orm import Session

from lti_app.admin.manager import COMMAND_LINE
from lti_app.cli.platforms import transaction
from lti_app.errors import Refusal
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.models import Course

course_argument = click.argument("course_id", type=int)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))


@contextmanager
def open_course(course_id: int) -> Iterator[tuple[Session, Course]]:
    with transaction() as session:
        yield session, COMMAND_LINE.find_course(session, course_id)


def read_file(file: Path) -> bytes:
    with file.open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{file} is over the limit of {MAX_FILE_BYTES >> 20} MB.")
    return data
