"""Tells a waiting student's page, in one query, whether it has anything new to show."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, select

from lti_app.attempts.report import SLOW_AFTER
from lti_app.core.clock import now
from lti_app.grades.conditions import IS_UNREAD
from lti_app.models import Attempt, Delivery
from lti_app.quizzes.values import fingerprint

# With the time to fetch the page, feedback shows within three seconds.
MIN_SECONDS, MAX_SECONDS = 0.4, 2.5
# In a long line a page waits this share of the guess, which may be far out, and then asks again.
SHARE_OF_GUESS = 1 / 3

_PROGRESS = (
    select(
        Attempt.submission_key,
        Attempt.submitted_at,
        Attempt.answers.any(IS_UNREAD),
        Attempt.awaits_opinions_until,
        Attempt.released_at,
    )
    .add_columns(Delivery.state, Delivery.revision, Delivery.tries, Delivery.is_stale)
    .outerjoin(Delivery, Delivery.participant_id == Attempt.participant_id)
    .where(Attempt.id == bindparam("attempt_id"))
)


class AttemptProgress(NamedTuple):
    """How far an attempt is on its way to the gradebook."""

    digest: str
    submitted_at: datetime

    @property
    def poll_seconds(self) -> float:
        waited = (now() - self.submitted_at).total_seconds()
        return max(MIN_SECONDS, min(waited / 2, MAX_SECONDS))


def attempt_progress(connection: Connection, attempt_id: int) -> AttemptProgress | None:
    if (row := connection.execute(_PROGRESS, {"attempt_id": attempt_id}).first()) is None:
        return None
    # The page changes once to say that it is slow, and each later time guesses the wait afresh.
    periods = (now() - row.submitted_at) // SLOW_AFTER
    return AttemptProgress(fingerprint([*row, periods.bit_length()]), row.submitted_at)
