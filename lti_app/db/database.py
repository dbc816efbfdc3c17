"""Connections to SQLite or PostgreSQL."""

from typing import Any

from sqlalchemy import (
    Engine,
    create_engine,
    event,
)
from sqlalchemy.exc import DBAPIError
from sqlalchemy.orm import Session, sessionmaker

from lti_app.core.settings import Settings
from lti_app.core.vault import Vault
from lti_app.db.queue import Waker

Database = sessionmaker[Session]

_SQLITE_PRAGMAS = (
    "busy_timeout=30000",
    "journal_mode=WAL",
    "synchronous=FULL",
    "foreign_keys=ON",
    "secure_delete=ON",
)


def open_database(settings: Settings) -> Database:
    database = sessionmaker(
        connect(settings), expire_on_commit=False, info={"vault": Vault(settings)}
    )
    event.listen(database, "after_commit", Waker(settings).after_commit)
    return database


def connect(settings: Settings) -> Engine:
    # Parameters are students' answers, and must stay out of logged errors.
    engine = create_engine(settings.database_url, hide_parameters=True, pool_pre_ping=True)
    if engine.dialect.name == "sqlite":
        settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        event.listen(engine, "connect", _configure_sqlite)
    else:
        event.listen(engine, "do_connect", _configure_postgresql)
    return engine


def _configure_sqlite(connection: Any, _record: object) -> None:
    for pragma in _SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _configure_postgresql(
    _dialect: object, _record: object, _arguments: object, options: dict[str, Any]
) -> None:
    options["client_encoding"] = "UTF8"


def cause_of(error: DBAPIError) -> str:
    """In the database's own words."""
    return str(error.orig).strip().partition("\n")[0]
