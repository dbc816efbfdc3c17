"""The line of answers that wait for the grader, in which courses take turns by cost."""

import time
from collections import Counter, deque
from datetime import datetime, timedelta

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.models import Answer, Attempt, Event, Question, Quiz

# Reading an answer costs about as much as this many more characters would.
_OVERHEAD = 100
COST = func.length(Answer.text) + _OVERHEAD
# In cost a second: the least that even a small, busy server grades.
MIN_PACE = 2000
PACE_SECONDS = 10
MAX_GUESS_SECONDS = 600
# A course is charged for what it has had within so many seconds.
MEMORY_SECONDS = 30

# When this process finished each batch, for which course, and the seconds that it took. If every
# worker is fair by itself, so are they all, and they need share nothing.
_served: deque[tuple[float, int, float]] = deque()

_WAITING = (
    select(Quiz.course_id)
    .join_from(Answer, Question)
    .join(Question.quiz)
    .where(Answer.in_background == bindparam("in_background"))
    .where(Answer.grading_due_at <= bindparam("now"))
    .group_by(Quiz.course_id)
)
_BY_LONGEST_WAIT = _WAITING.order_by(func.min(Answer.grading_due_at))
_WITH_COSTS = _WAITING.add_columns(
    func.sum(COST), func.sum(COST).filter(Answer.grading_due_at <= bindparam("submitted_at"))
)


def next_course(session: Session, *, in_background: bool) -> int | None:
    """Of the courses with answers waiting, the one that has lately had least."""
    while _served and _served[0][0] < time.monotonic() - MEMORY_SECONDS:
        _served.popleft()
    had: Counter[int] = Counter()
    for _, course_id, seconds in list(_served):
        had[course_id] += round(1000 * seconds)
    waiting = session.scalars(_BY_LONGEST_WAIT, {"in_background": in_background, "now": now()})
    return min(waiting, key=had.__getitem__, default=None)


def charge(course_id: int, seconds: float) -> None:
    _served.append((time.monotonic(), course_id, seconds))


def seconds_in_line(session: Session, attempt: Attempt) -> float:
    """A guess at how long it is until this attempt is marked."""
    values = {"in_background": False, "now": now(), "submitted_at": _queued_at(attempt)}
    courses = session.execute(_WITH_COSTS, values).all()
    own = sum(ahead or 0 for course_id, _, ahead in courses if course_id == attempt.course_id)
    # Each other course gets as much meanwhile, or all that it has.
    cost = sum(min(waiting, own) for _, waiting, _ in courses)
    pace = _recent_pace(session) if cost > PACE_SECONDS * MIN_PACE else 0
    return min(cost / max(pace, MIN_PACE), MAX_GUESS_SECONDS)


def _queued_at(attempt: Attempt) -> datetime:
    waiting = (answer.grading_due_at for answer in attempt.answers if not answer.grading_tries)
    return max(filter(None, waiting), default=attempt.submitted_at)


def _recent_pace(session: Session) -> float:
    """From the newest lines of grades' histories, as most are of first assessments."""
    newest = select(Event.answer_id, Event.created_at).order_by(Event.id.desc())
    recent = newest.limit(500).subquery()
    cost, since = session.execute(
        select(func.sum(COST), func.min(recent.c.created_at))
        .join_from(recent, Answer, Answer.id == recent.c.answer_id)
        .where(recent.c.created_at > now() - timedelta(seconds=PACE_SECONDS))
    ).one()
    return cost / max((now() - since).total_seconds(), 1) if cost else 0
