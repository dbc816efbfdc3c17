"""The locks that writers take. Their order is in docs/architecture.md."""

from collections.abc import Iterable

from sqlalchemy import (
    ColumnElement,
    bindparam,
    select,
    update,
)
from sqlalchemy.orm import Session

from lti_app.models import Base, Quiz

_LOCK = update(Quiz).where(Quiz.id == bindparam("quiz_id")).values(title=Quiz.title)


def lock_quiz(session: Session, quiz_id: int) -> None:
    """Wait for other writers to this quiz, and forget what was read before.

    Every change to a quiz's grades starts here, so the rules need not think about races. An
    UPDATE takes the lock on both databases, where SELECT FOR UPDATE would not on SQLite.
    """
    session.flush()
    session.connection().execute(_LOCK, {"quiz_id": quiz_id})
    session.expire_all()


def lock_quizzes(session: Session, quiz_ids: Iterable[int]) -> None:
    """Take several quizzes' locks in the one order that cannot deadlock."""
    for quiz_id in sorted(set(quiz_ids)):
        lock_quiz(session, quiz_id)


def lock_rows(session: Session, model: type[Base], *conditions: ColumnElement[bool]) -> None:
    """Wait for other writers to these rows, by id. SQLite has one writer, so needs no order."""
    rows = select(model.id).where(*conditions).order_by(model.id)
    session.execute(rows.with_for_update(key_share=True))
