"""A worker takes a row by putting off its due time. If it dies, the row falls due again."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Generic

from sqlalchemy import ColumnElement, literal, select, update
from sqlalchemy.orm import QueryableAttribute, Session

from lti_app.core.clock import now
from lti_app.db.rows import Row


class LeaseLost(Exception):
    """The work was cancelled or asked for anew, or has passed to another worker."""


@dataclass(frozen=True)
class Backlog(Generic[Row]):
    """The rows of a table that wait for one kind of work. Whoever claims one commits."""

    model: type[Row]
    due_at: QueryableAttribute[Any]
    duration: timedelta
    # With this column, each claim counts a try, and lasts `duration` times their number.
    tries: QueryableAttribute[Any] | None = None
    order_by: QueryableAttribute[Any] | None = None

    def claim_next(
        self, session: Session, *conditions: ColumnElement[bool], **values: Any
    ) -> "Lease[Row] | None":
        """Lease the row that has been due longest, and give it these values."""
        tries = literal(0) if self.tries is None else self.tries
        due = select(self.model.id, tries).where(self.due_at <= now(), *conditions)
        while first := session.execute(due.order_by(self.order_by or self.due_at).limit(1)).first():
            row_id, tried = first
            if leases := self.claim(session, tried, self.model.id == row_id, *conditions, **values):
                return leases[0]
            session.commit()  # Another worker was quicker, and waiting for it locked the row.
        return None

    def claim(
        self, session: Session, tried: int, *conditions: ColumnElement[bool], **values: Any
    ) -> "list[Lease[Row]]":
        """Lease those of these rows that are still due. Each has had this many tries."""
        until = values[self.due_at.key] = now() + self.duration * (tried + 1)
        if self.tries:
            values[self.tries.key] = tried + 1
        taken = update(self.model).where(self.due_at <= now(), *conditions).values(values)
        rows = session.scalars(taken.returning(self.model))
        return [Lease(self, row, row.id, until) for row in rows]


@dataclass
class Lease(Generic[Row]):
    """One worker's hold on a row, for as long as the row's due time is the one that it set."""

    backlog: Backlog[Row]
    row: Row
    row_id: int
    until: datetime
    # Stands in for the due time where one thread renews the lease while another writes.
    fence: ColumnElement[bool] | None = None

    @property
    def is_held(self) -> bool:
        """As of when the row was last read."""
        return bool(getattr(self.row, self.backlog.due_at.key) == self.until)

    def renew(self, session: Session, **values: Any) -> None:
        """This also locks the row."""
        until = now() + self.backlog.duration
        if not self.release(session, until, **values):
            raise LeaseLost
        self.until = until

    def release(self, session: Session, next_due: datetime | None = None, **values: Any) -> bool:
        """Set the row's due time and these values, if it is still ours. Returns whether it was."""
        model, due_at = self.backlog.model, self.backlog.due_at
        is_ours = due_at == self.until if self.fence is None else self.fence
        ours = update(model).where(model.id == self.row_id, is_ours)
        changed = ours.values({due_at.key: next_due, **values}).returning(model.id)
        return session.scalar(changed) is not None
