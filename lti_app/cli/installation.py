"""The installation that a command works on."""

from contextlib import AbstractContextManager

from sqlalchemy.orm import Session

from lti_app.core.settings import Settings
from lti_app.db import database, migrating
from lti_app.db.queue import prepare_broker
from lti_app.lti.keys import ensure_key


def set_up(settings: Settings) -> database.Database:
    """Make the database, the signing key and the broker ready. Safe to repeat."""
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    migrating.migrate(settings)
    prepare_broker(settings)
    opened = database.open_database(settings)
    with opened.begin() as session:
        ensure_key(session)
    return opened


def transaction() -> AbstractContextManager[Session]:
    return set_up(Settings.from_environment()).begin()
