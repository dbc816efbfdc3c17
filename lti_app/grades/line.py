"""The line of answers that wait for the grader, in which courses take turns by cost."""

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

# By course, the seconds that this process has spent on it beyond the course that has had least. If
# every worker is fair by itself, so are they all, and they need share nothing.
_leads: dict[int, float] = {}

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
    """Of the courses with answers waiting, the one that has had least."""
    waiting = session.scalars(_BY_LONGEST_WAIT, {"in_background": in_background, "now": now()})
    course_id = min(waiting, key=lambda each: _leads.get(each, 0), default=None)
    # Time that no other course was waiting for is held against nobody.
    if course_id and (least := _leads.get(course_id)):
        for each, lead in list(_leads.items()):
            _leads[each] = max(lead - least, 0)
    return course_id


def charge(course_id: int, seconds: float) -> None:
    _leads[course_id] = _leads.get(course_id, 0) + seconds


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
