"""The commands that make a version."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import click
from sqlalchemy.orm import Session

from lti_app.cli.installation import set_up
from lti_app.cli.listing import one_line
from lti_app.cli.models.arguments import course_argument, file_argument, open_course
from lti_app.cli.models.report import print_report
from lti_app.cli.tables import read_file
from lti_app.core.errors import Conflict, Refusal
from lti_app.core.settings import Settings
from lti_app.db.database import Database
from lti_app.db.manager import COMMAND_LINE, Manager
from lti_app.models import Course, JobState, TrainingJob
from lti_app.retraining import jobs
from lti_app.retraining.training import train_next

PROGRESS_SECONDS = 3

queue_option = click.option("--queue", is_flag=True, help="Leave it to a worker, and do not wait.")


@click.command()
@course_argument
@queue_option
def retrain(course_id: int, queue: bool) -> None:
    """Train a new version and print its report. It is not activated."""
    _make_version(course_id, jobs.request_retraining, queue)


@click.command("import")
@course_argument
@file_argument
@queue_option
def import_model(course_id: int, file: Path, queue: bool) -> None:
    """Add an exported model as a new version, and print its report. It is not activated."""
    request = partial(jobs.request_import, data=read_file(file), name=file.name)
    _make_version(course_id, request, queue)


@click.command()
@course_argument
def cancel(course_id: int) -> None:
    """Stop a retraining or an import."""
    with open_course(course_id) as (session, course):
        jobs.cancel(session, COMMAND_LINE, course)
    click.echo("Cancelled.")


def _make_version(
    course_id: int, request: Callable[[Session, Manager, Course], TrainingJob], queue: bool
) -> None:
    database = set_up(Settings.from_environment())
    with database.begin() as session:
        job_id = request(session, COMMAND_LINE, COMMAND_LINE.find_course(session, course_id)).id
    if queue:
        click.echo(f"Queued. `shortmark model list {course_id}` shows how it goes.")
        return
    try:
        _see_through(database, job_id)
    except KeyboardInterrupt:
        with suppress(Conflict), database.begin() as session:
            jobs.cancel(session, COMMAND_LINE, session.get_one(Course, course_id))
        raise
    with database() as session:
        job = session.get_one(TrainingJob, job_id)
        if job.version:
            print_report(session, job.version)
        elif job.state is JobState.DONE:
            click.echo(job.message)
        else:
            raise Refusal(one_line(f"No new version was made. {job.message}"))


def _see_through(database: Database, job_id: int) -> None:
    """Run the job here, or follow it if a worker has taken it."""
    shown, due = "", 0.0

    def show(stage: str, done: int, total: int) -> None:
        nonlocal shown, due
        if stage != shown or time.monotonic() >= due:
            shown, due = stage, time.monotonic() + PROGRESS_SECONDS
            click.echo(f"{stage}: {done / (total or 1):.0%}", err=True)

    while True:
        train_next(database, job_id, show)
        with database() as session:
            job = session.get_one(TrainingJob, job_id)
        if job.due_at is None:
            return
        show(job.stage, job.done, job.total)
        time.sleep(0.5)
