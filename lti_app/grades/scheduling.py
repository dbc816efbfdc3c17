"""Whose answers the grader takes next, as courses take turns by cost, and how long that is."""

from datetime import datetime, timedelta
from typing import NamedTuple

from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.models import Answer, Attempt, Event, Question, Quiz

# Answers to one question are read together.
BATCH_SIZE = 32
# Long answers go a few at a time, so that no other course waits long for its turn.
BATCH_CHARACTERS = 3_000
# Reading an answer costs about as much as this many more characters would.
_OVERHEAD = 100
COST = func.length(Answer.text) + _OVERHEAD
# In cost a second: the least that even a small, busy server grades.
MIN_PACE = 2000
PACE_SECONDS = 10
MAX_ESTIMATE_SECONDS = 600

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
    func.sum(COST),
    func.sum(COST).filter(Answer.grading_due_at <= bindparam("batched_at")),
    func.sum(COST).filter(Answer.grading_due_at <= bindparam("queued_at")),
)
_JUST_AHEAD = (
    select(Answer.grading_due_at, func.length(Answer.text))
    .where(Answer.question_id == bindparam("question_id"), ~Answer.in_background)
    .where(Answer.grading_due_at <= bindparam("queued_at"))
    .order_by(Answer.grading_due_at.desc())
    .limit(BATCH_SIZE)
)


class WaitEstimate(NamedTuple):
    """The seconds until an attempt is marked."""

    # If its answers are taken along with earlier ones to the same questions.
    soonest: float = 0
    in_turn: float = 0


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


def estimate_wait(session: Session, attempt: Attempt) -> WaitEstimate:
    waiting = [each for each in attempt.answers if each.grading_due_at and not each.grading_tries]
    if not waiting:
        return WaitEstimate()
    times = _places_of(session, max(waiting, key=lambda answer: len(answer.text)))
    courses = session.execute(_WITH_COSTS, {"in_background": False, "now": now(), **times}).all()
    ahead = next((row[2:] for row in courses if row[0] == attempt.course_id), (0, 0))
    # Each other course gets as much meanwhile, or all that it has.
    costs = [sum(min(row[1], own or 0) for row in courses) for own in ahead]
    pace = _recent_pace(session) if max(costs) > PACE_SECONDS * MIN_PACE else 0
    return WaitEstimate(*(min(cost / max(pace, MIN_PACE), MAX_ESTIMATE_SECONDS) for cost in costs))


def _places_of(session: Session, answer: Answer) -> dict[str, datetime | None]:
    """When it joined the line, and when the first answer did whose batch could have room for it."""
    queued_at = batched_at = answer.grading_due_at
    key, characters = {"question_id": answer.question_id, "queued_at": queued_at}, 0
    for due_at, length in session.execute(_JUST_AHEAD, key):
        if (characters := characters + length) <= BATCH_CHARACTERS:
            batched_at = due_at
    return {"queued_at": queued_at, "batched_at": batched_at}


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
