"""`shortmark model`: all that a course's model pages do."""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import click
from sqlalchemy.orm import Session

from lti_app.admin.manager import COMMAND_LINE
from lti_app.cli.admin import one_line, print_table
from lti_app.cli.platforms import transaction
from lti_app.cli.serving import set_up
from lti_app.database import Database
from lti_app.errors import Conflict, Refusal
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.models import Course, JobState, ModelVersion, TrainingJob, UploadUse
from lti_app.retraining import courses, jobs, marks, uploads, versions, wording
from lti_app.retraining.training import train_next
from lti_app.settings import Settings

PROGRESS_SECONDS = 3

course_argument = click.argument("course_id", type=int)
number_argument = click.argument("number", type=int)
file_argument = click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
queue_option = click.option("--queue", is_flag=True, help="Leave it to a worker, and do not wait.")


@click.group()
def model() -> None:
    """Retrain a course's model, and choose its version.

    `shortmark admin courses` lists the courses' ids.
    """


@model.command("list")
@course_argument
def list_versions(course_id: int) -> None:
    """List a course's versions."""
    with _course(course_id) as (session, course):
        active = versions.active_number(courses.training_of(session, course))
        rows = [
            (v.number, _state(v, active), v.name, f"{v.created_at:%Y-%m-%d}", wording.source_of(v))
            for v in versions.versions_of(session, course)
        ]
        base = (0, "" if active else "active", "", "", "The base model")
        print_table(["version", "state", "name", "made", "from"], [*rows, base])
        if (job := jobs.latest_job(session, course)) and (job.due_at or job.message):
            click.echo(one_line(f"Latest job: {job.state}. {job.message or job.stage}"), err=True)


@model.command()
@course_argument
@queue_option
def retrain(course_id: int, queue: bool) -> None:
    """Train a new version and print its report. It is not activated."""
    _make_version(course_id, lambda s, c: jobs.request_retraining(s, COMMAND_LINE, c), queue)


@model.command()
@course_argument
def cancel(course_id: int) -> None:
    """Stop a retraining or an import."""
    with _course(course_id) as (session, course):
        jobs.cancel(session, COMMAND_LINE, course)
    click.echo("Cancelled.")


@model.command()
@course_argument
@number_argument
@click.option("--json", "as_json", is_flag=True, help="Every figure, and the worst disagreements.")
def report(course_id: int, number: int, as_json: bool) -> None:
    """Print the evidence on a version."""
    with _course(course_id) as (session, course):
        version = versions.find_version(session, course, number)
        if not as_json:
            return _print_report(session, version)
        whole = {**(version.report or {}), "objections": version.objections}
        worst = whole.get("worst", [])
        answers = marks.answers_behind(session, course, [row["key"] for row in worst])
        whole["worst"] = [
            row | dict(zip(("question", "answer"), answers[row["key"]], strict=True))
            for row in worst
            if row["key"] in answers
        ]
        return click.echo(json.dumps(whole, indent=2))


@model.command()
@course_argument
@number_argument
@click.option("--insist", is_flag=True, help="Even if its report speaks against it.")
def activate(course_id: int, number: int, insist: bool) -> None:
    """Grade new answers with this version. Version 0 is the base model."""
    with _course(course_id) as (session, course):
        versions.activate(session, COMMAND_LINE, course, number, insist=insist)
    click.echo(f"New answers are now graded by {versions.label(number)}.")


@model.command()
@course_argument
def rollback(course_id: int) -> None:
    """Go back to the version that the active one replaced."""
    with _course(course_id) as (session, course):
        number = versions.roll_back(session, COMMAND_LINE, course)
    click.echo(f"Rolled back to {versions.label(number)}.")


@model.command()
@course_argument
@number_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export(course_id: int, number: int, out: Path) -> None:
    """Write a version to a new file."""
    with _course(course_id) as (session, course):
        content = versions.export(session, COMMAND_LINE, course, number)
        try:
            with out.open("xb") as stream:
                stream.write(content)
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}.") from error
    click.echo(f"Wrote {out}.")


@model.command("import")
@course_argument
@file_argument
@queue_option
def import_model(course_id: int, file: Path, queue: bool) -> None:
    """Add an exported model as a new version, and print its report. It is not activated."""
    data = _read(file)
    _make_version(
        course_id, lambda s, c: jobs.request_import(s, COMMAND_LINE, c, data, file.name), queue
    )


@model.command()
@course_argument
@file_argument
@click.option("--material", is_flag=True, help="It is course material, not marked answers.")
def upload(course_id: int, file: Path, material: bool) -> None:
    """Give a course marked answers, or material, for its next retraining."""
    kind = UploadUse.MATERIAL if material else UploadUse.MARKS
    with _course(course_id) as (session, course):
        outcome = uploads.add_upload(session, COMMAND_LINE, course, kind, _read(file), file.name)
    click.echo(outcome)


@model.command("uploads")
@course_argument
@click.option("--remove", type=int, metavar="ID", help="Remove this one first.")
def list_uploads(course_id: int, remove: int | None) -> None:
    """List a course's uploads."""
    with _course(course_id) as (session, course):
        if remove is not None:
            uploads.remove_upload(session, COMMAND_LINE, course, remove)
        rows = [(u.id, u.name, uploads.size_of(u)) for u in uploads.uploads_of(session, course)]
    print_table(["id", "name", "holds"], rows)


@model.command()
@course_argument
@click.option("--teachers/--no-teachers", default=None, help="Whether teachers may retrain.")
@click.option("--inherited/--no-inherited", default=None, help="Whether to use inherited marks.")
@click.option("--every", type=int, metavar="N", help="Retrain after N new marks; 0 for never.")
def settings(
    course_id: int, teachers: bool | None, inherited: bool | None, every: int | None
) -> None:
    """Show or change a course's settings."""
    with _course(course_id) as (session, course):
        old = courses.training_of(session, course)
        if (teachers, inherited, every) != (None, None, None):
            courses.configure(
                session,
                COMMAND_LINE,
                course,
                teachers_may_retrain=old.teachers_may_retrain if teachers is None else teachers,
                uses_inherited_marks=old.uses_inherited_marks if inherited is None else inherited,
                every=old.every if every is None else every or None,
            )
        description = courses.describe(courses.training_of(session, course))
    click.echo(description)


@contextmanager
def _course(course_id: int) -> Iterator[tuple[Session, Course]]:
    with transaction() as session:
        yield session, COMMAND_LINE.find_course(session, course_id)


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise Refusal(f"{file} is over the limit of {MAX_FILE_BYTES >> 20} MB.")
    return data


def _state(version: ModelVersion, active_number: int) -> str:
    return "retired" if version.retired else "active" if version.number == active_number else ""


def _make_version(
    course_id: int, request: Callable[[Session, Course], TrainingJob], queue: bool
) -> None:
    database = set_up(Settings.from_environment())
    with database.begin() as session:
        job_id = request(session, COMMAND_LINE.find_course(session, course_id)).id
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
            _print_report(session, job.version)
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


def _print_report(session: Session, version: ModelVersion) -> None:
    def estimate(values: list[float | None], style: str) -> str:
        value, interval = wording.figure(values, style)
        return f"{value} ({interval})" if interval else value

    click.echo(one_line(f"Version {version.number}: {wording.source_of(version)}."))
    rival = versions.label(version.compared_with)
    if evidence := version.report:
        for key, (title, _) in wording.COMPARISONS.items():
            if each := evidence["comparisons"].get(key):
                click.echo(f"\n{title} ({each['count']:,}): {wording.verdict(each['change'])}.")
                rows = [
                    (name, *(estimate(each[s][figure], style) for s in ("current", "candidate")))
                    for figure, (name, style) in wording.FIGURES.items()
                ]
                print_table(["", rival, f"version {version.number}"], rows)
        tried, before, after = (
            sum(trick[column] for trick in evidence["tricks"])
            for column in ("count", "current", "candidate")
        )
        click.echo(f"\n{wording.LEANING}")
        click.echo(f"Of {tried} tricks, {after} fooled it and {before} fooled {rival}.")
        click.echo(f"Course word vectors. {wording.words_verdict(evidence['words'])}")
    for objection in versions.objections_to(version, courses.training_of(session, version.course)):
        click.echo(f"Not recommended. {objection}")
