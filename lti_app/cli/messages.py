"""What the commands that work on files say on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from grader.types import EncoderError, ModelError
from lti_app.cli import BadInput
from lti_app.files.errors import FileError


def say(message: str) -> None:
    click.echo(message, err=True)


def progress_line(label: str) -> Callable[[int, int], None]:
    """Reports on one line of a terminal, or on a new line every few seconds in a log."""
    terminal = sys.stderr.isatty()
    due = 0.0

    def report(done: int, total: int) -> None:
        nonlocal due
        if done == total or time.monotonic() >= due:
            due = time.monotonic() + (0.2 if terminal else 5)
            line = ("\r" if terminal else "") + f"{label}: {done:,} of {total:,}"
            click.echo(line, err=True, nl=done == total or not terminal)

    return report


@contextmanager
def refusing_bad_files() -> Iterator[None]:
    try:
        yield
    except (FileError, ModelError) as error:
        raise BadInput(str(error)) from None
    except OSError as error:
        raise BadInput(f"{error.filename or 'Cannot write'}: {error.strerror}") from None


@contextmanager
def needing_encoders() -> Iterator[None]:
    try:
        yield
    except EncoderError as error:
        raise click.ClickException(str(error)) from None
