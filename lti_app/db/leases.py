"""Rows that are each one piece of work, which a worker takes by putting off its due time."""

from datetime import timedelta
from typing import TypeVar

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.models import QuestionCheck, Trial, Upload

Work = TypeVar("Work", QuestionCheck, Trial, Upload)


def lease_next(
    session: Session, model: type[Work], lease: timedelta, *conditions: ColumnElement[bool]
) -> Work | None:
    """Take the row that has been due longest. Each try gets longer than the one before."""
    is_due = model.due_at <= now()
    waiting = select(model.id, model.tries).where(is_due, *conditions).order_by(model.due_at)
    if (first := session.execute(waiting.limit(1)).first()) is None:
        return None
    tries = first.tries + 1
    return session.scalar(
        update(model)
        .where(model.id == first.id, is_due)
        .values(due_at=now() + lease * tries, tries=tries)
        .returning(model)
    )


def delete_old(session: Session, model: type[Work], kept_for: timedelta) -> None:
    is_old = model.created_at < now() - kept_for
    # Looking first spares every sweep SQLite's write lock.
    if session.scalar(select(model.id).where(is_old).limit(1)):
        session.execute(delete(model).where(is_old))
