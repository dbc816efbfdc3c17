"""Tells a waiting student's page, in one query, whether it has anything new to show."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session

from lti_app.attempts.report import SLOW_AFTER
from lti_app.core.clock import now
from lti_app.grades.conditions import IS_UNREAD
from lti_app.models import Attempt, Delivery, Participant, Quiz
from lti_app.quizzes.values import fingerprint

# With the time to fetch the page, feedback shows within three seconds.
MIN_SECONDS, MAX_SECONDS = 0.4, 2.5
# In a long line a page waits this share of the guess, which may be far out, and then asks again.
SHARE_OF_GUESS = 1 / 3

_STAGE = (
    select(
        Attempt.submitted_at,
        Attempt.answers.any(IS_UNREAD),
        Attempt.awaits_opinions_until,
        Attempt.released_at,
    )
    .add_columns(Delivery.state, Delivery.revision, Delivery.tries, Delivery.is_stale)
    .join(Attempt.participant)
    .join(Participant.quiz)
    .outerjoin(Delivery, Delivery.participant_id == Participant.id)
    .where(Attempt.id == bindparam("attempt_id"), Quiz.course_id == bindparam("course_id"))
    .where(Participant.student_id == bindparam("student_id"))
)


class Stage(NamedTuple):
    """How far an attempt is on its way to the gradebook."""

    digest: str
    submitted_at: datetime

    @property
    def poll_seconds(self) -> float:
        waited = (now() - self.submitted_at).total_seconds()
        return max(MIN_SECONDS, min(waited / 4, MAX_SECONDS))


def stage_of(session: Session, attempt_id: int, student_id: int, course_id: int) -> Stage | None:
    """None unless the attempt is this student's, in this course."""
    key = {"attempt_id": attempt_id, "student_id": student_id, "course_id": course_id}
    if (row := session.connection().execute(_STAGE, key).first()) is None:
        return None
    # The page changes once to say that it is slow, and each later time guesses the wait afresh.
    periods = (now() - row.submitted_at) // SLOW_AFTER
    return Stage(fingerprint([*row, periods.bit_length()])[:12], row.submitted_at)
