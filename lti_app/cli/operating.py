"""The commands that look after an installation."""

from pathlib import Path

import click

from lti_app.cli.installation import set_up
from lti_app.cli.serving import queue_option
from lti_app.core.settings import Settings
from lti_app.db.audit import audit
from lti_app.db.database import open_database
from lti_app.db.manager import COMMAND_LINE
from lti_app.db.migrating import migrate
from lti_app.lti.keys import replace_keys
from lti_app.operating import backup as backups
from lti_app.operating.doctor import CHECKS, Doctor


@click.command()
@click.argument("checks", nargs=-1, type=click.Choice(CHECKS))
@queue_option
def doctor(checks: tuple[str, ...], queues: tuple[str, ...]) -> None:
    """Check the installation, and say what to fix. Exits 1 if anything is wrong."""
    is_well = True
    for outcome in Doctor(Settings.from_environment(), queues).examine(checks):
        click.echo(f"{'ok ' if outcome.is_well else 'FIX'}  {outcome.check:9} {outcome.detail}")
        is_well &= outcome.is_well
    if not is_well:
        raise SystemExit(1)


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def backup(file: Path) -> None:
    """Copy the database to FILE. Shortmark may keep running."""
    backups.back_up(Settings.from_environment(), file)
    click.echo(f"Wrote {file}. Keep the secret key too, in another place.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--new-key", is_flag=True, help="If the backup's secret key is lost: sign with a new key."
)
def restore(file: Path, new_key: bool) -> None:
    """Fill an empty database from a backup, and bring it up to date."""
    settings = Settings.from_environment()
    backups.restore(settings, file, needs_secret=not new_key)
    if new_key:
        migrate(settings)
        with open_database(settings).begin() as session:
            replace_keys(session)
            audit(session, COMMAND_LINE.name, "Replaced every signing key, after a restore.")
    set_up(settings)
    click.echo(f"Restored {file}.")
