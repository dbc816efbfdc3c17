"""Tells a waiting student's page, in one query, whether it has anything new to show."""

from datetime import timedelta
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from lti_app.attempts.report import SLOW_AFTER
from lti_app.core.form_input import fingerprint
from lti_app.grades.conditions import IS_UNREAD
from lti_app.grades.scheduling import WaitEstimate
from lti_app.models import Attempt, Delivery

# Between probes. shortmark.js backs off to MAX_SECONDS too, so feedback shows within 3 s.
MIN_SECONDS, MAX_SECONDS = 0.4, 2.5
# In a long line a page waits this share of the estimate, which may be far out.
SHARE_OF_ESTIMATE = 1 / 2

_PROGRESS = (
    select(Attempt.submission_key, Attempt.submitted_at, Attempt.answers.any(IS_UNREAD))
    .add_columns(Attempt.awaits_opinions_until, Attempt.released_at)
    .add_columns(Delivery.state, Delivery.revision, Delivery.tries, Delivery.is_stale)
    .outerjoin(Delivery, Delivery.participant_id == Attempt.participant_id)
    .where(Attempt.id == bindparam("attempt_id"))
)


class Probing(NamedTuple):
    """In seconds: when a page first probes, and when it fetches itself whatever the probe says."""

    first: float
    until: float


def progress_digest(connection: Connection, attempt_id: int) -> str | None:
    """Changes at each of an attempt's steps on its way to the gradebook."""
    row = connection.execute(_PROGRESS, {"attempt_id": attempt_id}).first()
    return fingerprint(row[:]) if row else None


def plan_probing(waited: timedelta, wait: WaitEstimate, *, is_slow: bool) -> Probing:
    seconds = waited.total_seconds()
    usual = min(max(seconds / 2, wait.in_turn / 4, MIN_SECONDS), MAX_SECONDS)
    first = max(usual, SHARE_OF_ESTIMATE * wait.soonest)
    # Once to say that it is slow, and from then on to estimate the wait afresh.
    return Probing(first, first + SLOW_AFTER.total_seconds() * (2 if is_slow else 1))
