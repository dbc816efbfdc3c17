"""The command for a course's choices about retraining."""

import click

from lti_app.cli.models.arguments import course_argument, open_course
from lti_app.db.manager import COMMAND_LINE
from lti_app.retraining import courses


@click.command()
@course_argument
@click.option("--teachers/--no-teachers", default=None, help="Whether teachers may retrain.")
@click.option("--inherited/--no-inherited", default=None, help="Whether to use inherited marks.")
@click.option("--every", type=int, metavar="N", help="Retrain after N new marks; 0 for never.")
def settings(
    course_id: int, teachers: bool | None, inherited: bool | None, every: int | None
) -> None:
    """Show or change a course's settings."""
    with open_course(course_id) as (session, course):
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
