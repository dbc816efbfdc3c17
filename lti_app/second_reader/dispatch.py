"""Takes requests to the server in turn, within limits that hold across all workers."""

import logging
from collections.abc import Callable
from datetime import timedelta
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.settings import ReaderSettings
from lti_app.db.leases import Backlog, Lease
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import insert_if_absent
from lti_app.models import Opinion, Proposal, Question, Quiz, ReaderState
from lti_app.second_reader.client import ReaderError, ServerError

log = logging.getLogger(__name__)

Request = TypeVar("Request", Opinion, Proposal)

# The wait after each failed try. After the last there is none, and the request is given up.
RETRY_DELAYS = [timedelta(minutes=minutes) for minutes in (0.5, 2, 10, 60)]
# An author is waiting at a screen for a proposal, and can ask again.
MAX_TRIES = {Opinion: len(RETRY_DELAYS) + 1, Proposal: 1}
# A failing server is left alone for this long, and for twice as long each time.
FIRST_REST, MAX_REST = timedelta(seconds=5), timedelta(minutes=5)
MAX_RETRY_AFTER_SECONDS = 3600
LEASE_MARGIN = timedelta(seconds=30)
WORKER_STOPPED = "Its worker stopped."
_STATE_ID = 1


def reader_state(session: Session) -> ReaderState:
    unused = ReaderState(requests=0, failures=0, cause="")
    return session.get(ReaderState, _STATE_ID, populate_existing=True) or unused


def requests_today(state: ReaderState) -> int:
    return state.requests if state.day == now().date() else 0


def claim(
    session: Session, reader: ReaderSettings, model: type[Request], *first: ColumnElement[bool]
) -> Lease[Request] | None:
    """Lease the next course's next request, preferring one that meets the conditions.

    The caller then calls `fulfil` or `drop`.
    """
    courses = select(Quiz.course_id).join(Question).join(model).where(model.due_at <= now())
    # Looking first spares most sweeps the lock.
    course_ids = sorted(session.scalars(courses.distinct())) if _has_room(session, reader) else []
    if not course_ids:
        return None
    state = _lock_state(session)
    if not _has_room(session, reader):
        return None

    turn = next((each for each in course_ids if each > state.last_course_id), course_ids[0])
    state.last_course_id = turn
    in_course = model.question_id.in_(select(Question.id).join(Quiz).where(Quiz.course_id == turn))
    duration = timedelta(seconds=reader.timeout) + LEASE_MARGIN
    backlog = Backlog(model, model.due_at, duration, model.tries)
    for preferred in (first, ()):
        if lease := backlog.claim_next(
            session, in_course, *preferred, leased_until=now() + duration
        ):
            wake(session, Queue.OPINIONS)  # Another thread can take the next one meanwhile.
            return lease
    return None


def fulfil(session: Session, lease: Lease[Request], ask: Callable[[], dict[str, Any]]) -> None:
    """Count the request, and store the columns that `ask` returns, or else why it failed."""
    model, tries = lease.backlog.model, lease.row.tries
    if tries > MAX_TRIES[model]:
        lease.release(session, cause=WORKER_STOPPED, leased_until=None)
        session.commit()
        return
    state = reader_state(session)
    state.day, state.requests = now().date(), requests_today(state) + 1
    session.commit()

    error, next_try = None, None
    try:
        outcome = {**ask(), "cause": ""}
    except ReaderError as failure:
        log.warning("The second reader failed on %s %d: %s", model.__name__, lease.row_id, failure)
        error, outcome = failure, {"cause": str(failure)}
        if tries < MAX_TRIES[model]:
            next_try = now() + RETRY_DELAYS[tries - 1]
    _note_health(session, error)
    lease.release(session, next_try, leased_until=None, **outcome)
    wake(session, Queue.GRADING)  # To weigh the opinion, or to stop waiting for it.
    session.commit()


def drop(session: Session, lease: Lease[Request]) -> None:
    """Forget a claimed request that is no longer wanted."""
    session.delete(lease.row)
    session.commit()


def _is_out(model: type[Opinion | Proposal]) -> ColumnElement[bool]:
    return model.leased_until.is_not(None) & (model.leased_until > now())


def _has_room(session: Session, reader: ReaderSettings) -> bool:
    state = reader_state(session)
    if requests_today(state) >= reader.daily_limit:
        return False
    if state.resting_until and state.resting_until > now():
        return False
    out = sum(
        session.scalars(select(func.count()).where(_is_out(model))).one()
        for model in (Opinion, Proposal)
    )
    # One request at a time finds out whether a failing server is back.
    return out < (1 if state.failures else reader.concurrency)


def _lock_state(session: Session) -> ReaderState:
    insert_if_absent(session, ReaderState, id=_STATE_ID)
    session.execute(update(ReaderState).values(requests=ReaderState.requests))
    return reader_state(session)


def _note_health(session: Session, error: ReaderError | None) -> None:
    if not (isinstance(error, ServerError) or reader_state(session).failures):
        return
    state = _lock_state(session)
    if not isinstance(error, ServerError):
        state.failures, state.cause = 0, ""
        return
    # Requests that were out together count as one failure.
    if not (state.failures and state.resting_until and state.resting_until > now()):
        state.failures += 1
    rest = min(FIRST_REST * 2 ** min(state.failures - 1, 10), MAX_REST)
    asked_for = timedelta(seconds=min(error.retry_after, MAX_RETRY_AFTER_SECONDS))
    state.resting_until = max(now() + max(rest, asked_for), state.resting_until or now())
    state.cause = str(error)
