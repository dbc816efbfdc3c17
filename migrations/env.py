"""Runs migrations on the database that the settings name."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator

from lti_app.core.settings import Settings
from lti_app.db.database import connect
from lti_app.models import Base


def render_plain_type(kind: str, item: Any, _context: object) -> str | Literal[False]:
    """A migration must not import the models, which go on changing after it is written."""
    if kind == "type" and isinstance(item, TypeDecorator):
        return f"sa.{item.impl!r}"
    return False


engine = connect(context.config.attributes.get("settings") or Settings.from_environment())
with engine.connect() as connection:
    if engine.dialect.name == "sqlite":
        # Altering a table copies it, which must set off no cascade. And sqlite3 opens no
        # transaction for DDL by itself, so an interrupted migration would stay half done.
        connection.exec_driver_sql("PRAGMA foreign_keys=OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
    context.configure(
        connection,
        target_metadata=Base.metadata,
        render_as_batch=True,
        render_item=render_plain_type,
    )
    with context.begin_transaction():
        context.run_migrations()
    connection.commit()
engine.dispose()
