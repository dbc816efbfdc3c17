"""`shortmark admin`: operators, and all that the console shows."""

import secrets

import click
from sqlalchemy import select

from lti_app.admin import administrators, console, operators
from lti_app.cli.installation import set_up, transaction
from lti_app.cli.listing import print_table
from lti_app.core.formatting import counted
from lti_app.core.settings import Settings
from lti_app.db.manager import COMMAND_LINE
from lti_app.models import Operator


@click.group()
def admin() -> None:
    """Manage operators, and see what the console at /admin shows."""


@admin.command()
@click.argument("name")
@click.option("--ask", is_flag=True, help="Type a password, in place of a random one.")
def add(name: str, ask: bool) -> None:
    """Add an operator and print their password. Repeat it to replace the password."""
    if ask:
        password = click.prompt("Password", hide_input=True, confirmation_prompt=True, err=True)
    else:
        password = secrets.token_urlsafe(18)
    with transaction() as session:
        operators.set_operator(session, name, password)
    url = Settings.from_environment().url("/admin")
    click.echo(f"{name} can sign in at {url}{'.' if ask else ' with this password:'}", err=True)
    if not ask:
        click.echo(password)


@admin.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove an operator, and sign them out."""
    with transaction() as session:
        operators.remove_operator(session, name)
    click.echo(f"Removed {name}.")


@admin.command("list")
def list_operators() -> None:
    """List the operators."""
    with transaction() as session:
        for name in session.scalars(select(Operator.name).order_by(Operator.name)):
            click.echo(name)


@admin.command()
@click.argument("person_id", type=int)
def confirm(person_id: int) -> None:
    """Let a Canvas administrator open their institution's console."""
    with transaction() as session:
        name = administrators.confirm(session, person_id).display_name
    click.echo(f"Confirmed {name!r}. It counts from their next launch.")


@admin.command()
@click.argument("person_id", type=int)
def revoke(person_id: int) -> None:
    """Undo `confirm`, in the pages that they have open too."""
    with transaction() as session:
        name = administrators.revoke(session, person_id).display_name
    click.echo(f"Revoked {name!r}.")


@admin.command()
def confirmed() -> None:
    """List the Canvas administrators who are confirmed."""
    with transaction() as session:
        people = administrators.confirmed_administrators(session)
        print_table(["id", "name", "email"], [(p.id, p.name, p.email) for p in people])


@admin.command()
def courses() -> None:
    """List the courses, with their ids and active versions. Version 0 is the base model."""
    with transaction() as session:
        print_table(
            ["id", "title", "institution", "active", "candidate"],
            [
                (
                    each.course.id,
                    each.course.title,
                    each.course.institution.name,
                    each.active_number,
                    "retraining" if each.is_retraining else each.candidate or "",
                )
                for each in console.course_summaries(session, COMMAND_LINE)
            ],
        )


@admin.command()
def queues() -> None:
    """Show how much work is waiting."""
    with transaction() as session:
        print_table(["queue", "waiting"], console.queue_depths(session, COMMAND_LINE).items())


@admin.command()
def deliveries() -> None:
    """List the scores that are failing to reach a gradebook."""
    with transaction() as session:
        print_table(
            ["quiz id", "course", "quiz", "state", "scores", "cause"],
            [
                (f.quiz.id, f.quiz.course.title, f.quiz.title, f.state, f.count, f.cause)
                for f in console.failed_deliveries(session, COMMAND_LINE)
            ],
        )


@admin.command()
@click.argument("quiz_id", type=int)
def resend(quiz_id: int) -> None:
    """Try a quiz's undelivered scores again now."""
    with transaction() as session:
        count = console.resend_quiz(session, COMMAND_LINE, quiz_id)
    click.echo(f"Sending {counted(count, 'score')} again.")


@admin.command()
def retry() -> None:
    """Ask again for the roster reads, learning passes and opinions that were given up."""
    with set_up(Settings.from_environment())() as session:
        count = console.retry_given_up(session, COMMAND_LINE)
    click.echo(f"Trying {counted(count, 'task')} again.")


@admin.command()
def invitations() -> None:
    """List the invitations that `shortmark platform invite` and the console have made."""
    with transaction() as session:
        print_table(
            ["id", "for", "state", "expires"],
            [
                (each.id, each.note, console.state_of(each), f"{each.expires_at:%Y-%m-%d %H:%M}Z")
                for each in console.invitations(session)
            ],
        )


@admin.command()
@click.argument("invitation_id", type=int)
def withdraw(invitation_id: int) -> None:
    """Stop an invitation's link from working."""
    with transaction() as session:
        console.withdraw_invitation(session, COMMAND_LINE, invitation_id)
    click.echo(f"Withdrew invitation {invitation_id}.")


@admin.command()
@click.option("--limit", type=click.IntRange(1, 10**9), default=100, show_default=True)
def audit(limit: int) -> None:
    """Print the audit log, newest first."""
    with transaction() as session:
        print_table(
            ["when", "who", "course id", "what"],
            [
                (f"{e.created_at:%Y-%m-%d %H:%M:%S}Z", e.who, e.course_id or "", e.description)
                for e in console.audit_entries(session, COMMAND_LINE, limit=limit)
            ],
        )
