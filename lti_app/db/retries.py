"""Bounds the tries at a roster read or a learning pass that raises, or that kills its worker."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.leases import Lease
from lti_app.db.rows import get_or_create
from lti_app.models import Course, Question, Retry

log = logging.getLogger(__name__)

Work = TypeVar("Work", Course, Question)

MAX_FAILURES = 3
# Times the number of failures.
RETRY_DELAY = timedelta(seconds=15)
WORKER_STOPPED = "its worker stopped"
# Whoever asks for the work again gets one more try, and only a success clears this.
GIVEN_UP = Retry.failures >= MAX_FAILURES


def run_leased(
    session: Session, lease: Lease[Work], work: Callable[[Session, Work], None]
) -> str | None:
    """Commit the lease just taken, do the work, and release it. Returns the cause of giving up.

    After giving up, the caller commits.
    """
    row = lease.row
    key = (
        {"course_id": row.course_id, "question_id": row.id}
        if isinstance(row, Question)
        else {"course_id": row.id, "question_id": None}
    )
    retry = get_or_create(session, Retry, **key)
    has_died = retry.leased_until is not None and retry.leased_until <= now()
    failures = retry.failures + has_died
    if has_died:
        retry.failures, retry.cause = failures, WORKER_STOPPED
    retry.leased_until = lease.until
    session.commit()

    cause = WORKER_STOPPED
    if not (has_died and failures >= MAX_FAILURES):
        try:
            work(session, row)
            lease.release(session)
            session.execute(delete(Retry).filter_by(**key))
            session.commit()
            return None
        except Exception as error:
            session.rollback()
            log.exception("The work due on %s %d failed", type(row).__name__.lower(), lease.row_id)
            failures, cause = failures + 1, type(error).__name__

    gives_up = failures >= MAX_FAILURES
    lease.release(session, None if gives_up else now() + RETRY_DELAY * failures)
    session.execute(
        update(Retry).filter_by(**key).values(failures=failures, cause=cause, leased_until=None)
    )
    return cause if gives_up else None
