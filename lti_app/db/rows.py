"""Finding and writing rows in ways that work alike on SQLite and PostgreSQL."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any, TypeVar

from sqlalchemy import (
    delete,
    select,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session
from sqlalchemy.orm.attributes import flag_modified

from lti_app.core.clock import now
from lti_app.models import Base, QuestionCheck, Rehearsal, Trial

Row = TypeVar("Row", bound=Base)
MAX_INTEGER = 2**31 - 1


def is_id(number: int) -> bool:
    """Whether a row could have it. PostgreSQL fails on a number that is too large."""
    return 0 < number <= MAX_INTEGER


def insert_if_absent(session: Session, model: type[Base], **values: Any) -> None:
    insert_those_absent(session, model, [values])


def insert_those_absent(session: Session, model: type[Base], rows: list[dict[str, Any]]) -> None:
    dialect = sqlite if session.get_bind().dialect.name == "sqlite" else postgresql
    if rows:
        session.execute(dialect.insert(model).on_conflict_do_nothing(), rows)


def update_together(rows: Sequence[Base], *columns: str) -> None:
    """Have the next flush write these columns of every row, changed or not.

    A flush starts a new statement whenever one row's changed columns differ from the last's.
    """
    for row in rows:
        for column in columns:
            flag_modified(row, column)


def delete_old(
    session: Session, model: type[QuestionCheck | Rehearsal | Trial], kept_for: timedelta
) -> None:
    is_old = model.created_at < now() - kept_for
    # Looking first spares every sweep SQLite's write lock.
    if session.scalar(select(model.id).where(is_old).limit(1)):
        session.execute(delete(model).where(is_old))


def get_or_create(session: Session, model: type[Row], **key: Any) -> Row:
    """The row with this unique key, even if another process creates it at the same moment."""
    query = select(model).filter_by(**key)
    if row := session.scalar(query):
        return row
    insert_if_absent(session, model, **key)
    return session.scalars(query).one()
