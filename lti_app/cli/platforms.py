"""The commands that connect Shortmark to an LMS."""

import click
from sqlalchemy import select

from lti_app.cli.installation import transaction
from lti_app.cli.listing import print_table
from lti_app.core.settings import Settings
from lti_app.db.audit import audit
from lti_app.db.database import open_database
from lti_app.db.manager import COMMAND_LINE
from lti_app.lti import registration
from lti_app.lti.keys import add_key, replace_keys
from lti_app.lti.platforms import add_platform, link_platforms
from lti_app.models import Platform


@click.group()
def platform() -> None:
    """Register an LMS."""


@platform.command()
@click.option("--issuer", required=True)
@click.option("--client-id", required=True)
@click.option("--deployment-id", "deployment_ids", multiple=True, help="May be repeated.")
@click.option("--any-deployment", is_flag=True, help="Accept all of this client's deployments.")
@click.option("--auth-url", required=True)
@click.option("--token-url", required=True)
@click.option("--jwks-url", required=True)
def add(
    issuer: str,
    client_id: str,
    deployment_ids: tuple[str, ...],
    any_deployment: bool,
    auth_url: str,
    token_url: str,
    jwks_url: str,
) -> None:
    """Register an LMS by hand. Repeat it to change addresses or add a deployment."""
    if not deployment_ids and not any_deployment:
        raise click.UsageError("Give --deployment-id or --any-deployment.")
    with transaction() as session:
        added = add_platform(
            session,
            issuer=issuer,
            client_id=client_id,
            auth_url=auth_url,
            token_url=token_url,
            jwks_url=jwks_url,
            deployment_ids=deployment_ids,
            any_deployment=any_deployment,
            # The operator typed these addresses; nobody else chose them.
            allow_loopback=True,
            may_update=True,
        )
        audit(session, COMMAND_LINE.name, f"Registered platform {added.id} by hand.")
    click.echo(f"Registered platform {added.id}.")


@platform.command()
@click.option("--note", default="", help="Who it is for.")
def invite(note: str) -> None:
    """Print a link that registers one LMS, within a week."""
    with transaction() as session:
        link = registration.invite(session, Settings.from_environment(), note)
        audit(session, COMMAND_LINE.name, f"Made an invitation for {note or 'a platform'}.")
    click.echo(link)


@platform.command("list")
def list_platforms() -> None:
    """List the registered platforms."""
    with transaction() as session:
        rows = [
            (
                *(each.id, each.issuer, each.client_id),
                "any" if each.any_deployment else ",".join(each.deployment_ids),
                each.linked_to_id or "",
            )
            for each in session.scalars(select(Platform).order_by(Platform.id))
        ]
    print_table(["id", "issuer", "client id", "deployments", "linked to"], rows)


@platform.command()
@click.argument("new", type=int)
@click.argument("old", type=int)
def link(new: int, old: int) -> None:
    """Give platform NEW the courses and people of platform OLD, after a reinstall.

    Canvas's beta and test sites are never linked to a live one.
    """
    with transaction() as session:
        link_platforms(session, new, old)
        audit(session, COMMAND_LINE.name, f"Linked platform {new} to platform {old}.")
    click.echo(f"Platform {new} now shares the courses of platform {old}.")


@click.group()
def keys() -> None:
    """Manage the keys that Shortmark signs with."""


@keys.command()
def rotate() -> None:
    """Publish a new key now, sign with it in an hour, and withdraw the old one a day later."""
    with transaction() as session:
        key = add_key(session)
        audit(session, COMMAND_LINE.name, "Rotated the signing key.")
    click.echo(f"The new key is published, and signs from {key.signs_from:%Y-%m-%d %H:%M} UTC.")


@keys.command()
@click.confirmation_option(prompt="Messages signed with the old keys will be refused. Go on?")
def replace() -> None:
    """Withdraw every key at once and make a new one, after a leak or a lost secret."""
    with open_database(Settings.from_environment()).begin() as session:
        replace_keys(session)
        audit(session, COMMAND_LINE.name, "Replaced every signing key.")
    click.echo("A new key is published and signing.")
