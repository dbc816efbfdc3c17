"""How the second reader is doing, for operators and teachers."""

from dataclasses import dataclass
from datetime import timedelta

from sqlalchemy import ColumnElement, func, select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.settings import ReaderSettings
from lti_app.db.queue import Queue, wake
from lti_app.models import Course, Heartbeat, Opinion, Question, Quiz
from lti_app.second_reader.dispatch import reader_state, requests_today

MAX_SILENCE = timedelta(minutes=2)
# With nothing to ask since, an older failure says little of the server.
RECENT = timedelta(minutes=15)
IS_GIVEN_UP = Opinion.due_at.is_(None) & (Opinion.cause != "")


@dataclass(frozen=True)
class Failures:
    """The answers that have no opinion for one cause."""

    cause: str
    to_try_again: int
    given_up: int


@dataclass(frozen=True)
class ReaderReport:
    settings: ReaderSettings
    requests_today: int
    trouble: str
    waiting: int
    failures: list[Failures]


def report(
    session: Session, reader: ReaderSettings, *conditions: ColumnElement[bool]
) -> ReaderReport:
    """Here and below, the conditions may be on Opinion, Question, Quiz and Course."""
    return ReaderReport(
        reader,
        requests_today(reader_state(session)),
        trouble(session, reader),
        count_opinions(session, Opinion.due_at.is_not(None), *conditions),
        failures(session, *conditions),
    )


def trouble(session: Session, reader: ReaderSettings) -> str:
    """Why the server is giving no opinions at all, or ""."""
    state = reader_state(session)
    if requests_today(state) >= reader.daily_limit:
        return (
            f"Today's limit of {reader.daily_limit:,} requests is spent. The rest wait until "
            "midnight UTC, or until SHORTMARK_LLM_DAILY_LIMIT is raised."
        )
    is_recent = state.resting_until and now() - state.resting_until < RECENT
    return state.cause if is_recent else ""


def is_answering(session: Session, reader: ReaderSettings | None) -> bool:
    """Whether an opinion that is asked for now can be expected."""
    if reader is None or trouble(session, reader):
        return False
    beat_at = session.scalar(select(Heartbeat.beat_at).filter_by(queue=Queue.OPINIONS.value))
    return beat_at is not None and now() - beat_at < MAX_SILENCE


def count_opinions(session: Session, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(Opinion).join(Question).join(Quiz).join(Course)
    return session.scalars(query.where(*conditions)).one()


def failures(session: Session, *conditions: ColumnElement[bool]) -> list[Failures]:
    counts = (func.count(Opinion.due_at), func.count().filter(IS_GIVEN_UP))
    query = select(Opinion.cause, *counts).join(Question).join(Quiz).join(Course)
    query = query.where(Opinion.cause > "", *conditions).group_by(Opinion.cause)
    return [Failures(*row) for row in session.execute(query.order_by(Opinion.cause))]


def ask_again(session: Session, *conditions: ColumnElement[bool]) -> int:
    """Give new tries to the opinions that were given up. Returns how many."""
    chosen = select(Opinion.id).join(Question).join(Quiz).join(Course)
    chosen = chosen.where(IS_GIVEN_UP, *conditions).with_for_update(skip_locked=True, of=Opinion)
    again = update(Opinion).where(Opinion.id.in_(session.scalars(chosen).all()))
    again = again.values(due_at=now(), tries=0, in_background=True)
    wake(session, Queue.OPINIONS)
    return len(session.scalars(again.returning(Opinion.id)).all())
