"""The commands that show a course's versions and choose among them."""

from pathlib import Path

import click

from lti_app.cli.listing import one_line, print_table
from lti_app.cli.models.arguments import course_argument, open_course
from lti_app.cli.models.report import print_json, print_report
from lti_app.core.errors import Refusal
from lti_app.db.manager import COMMAND_LINE
from lti_app.retraining import courses, jobs, marks, phrases, versions

number_argument = click.argument("number", type=int)


@click.command("list")
@course_argument
def list_versions(course_id: int) -> None:
    """List a course's versions."""
    with open_course(course_id) as (session, course):
        training = courses.training_of(session, course)
        rows = [
            (
                each.number,
                versions.state_of(each, training),
                each.name,
                f"{each.created_at:%Y-%m-%d}",
                phrases.source_of(each),
            )
            for each in versions.versions_of(session, course)
        ]
        base = (0, "" if versions.active_number(training) else "Active", "", "", "The base model")
        print_table(["version", "state", "name", "made", "from"], [*rows, base])
        if marks.can_be_refitted(session, course):
            offer = phrases.refit_offer(versions.active_number(training))
            click.echo(f"{offer} Run `shortmark model retrain {course_id}`.", err=True)
        if (job := jobs.latest_job(session, course)) and (job.due_at or job.message):
            line = f"Latest job: {job.state}. {job.message or job.stage}"
            click.echo(one_line(line).strip(), err=True)


@click.command()
@course_argument
@number_argument
@click.option("--json", "as_json", is_flag=True, help="Every figure, and the worst disagreements.")
def report(course_id: int, number: int, as_json: bool) -> None:
    """Print the evidence on a version."""
    with open_course(course_id) as (session, course):
        version = versions.find_version(session, course, number)
        (print_json if as_json else print_report)(session, version)


@click.command()
@course_argument
@number_argument
@click.option("--insist", is_flag=True, help="Even if its report speaks against it.")
def activate(course_id: int, number: int, insist: bool) -> None:
    """Grade new answers with this version. Version 0 is the base model."""
    with open_course(course_id) as (session, course):
        versions.activate(session, COMMAND_LINE, course, number, insist=insist)
    click.echo(phrases.activated(number))


@click.command()
@course_argument
def rollback(course_id: int) -> None:
    """Go back to the version that the active one replaced."""
    with open_course(course_id) as (session, course):
        number = versions.roll_back(session, COMMAND_LINE, course)
    click.echo(phrases.rolled_back(number))


@click.command()
@course_argument
@number_argument
@click.option("--out", required=True, type=click.Path(dir_okay=False, path_type=Path))
def export(course_id: int, number: int, out: Path) -> None:
    """Write a version to a new file."""
    with open_course(course_id) as (session, course):
        content = versions.export(session, COMMAND_LINE, course, number)
        try:
            with out.open("xb") as stream:
                stream.write(content)
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}.") from error
    click.echo(f"Wrote {out}.")
