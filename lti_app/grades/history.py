"""The history of each grade."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import insert, select
from sqlalchemy.orm import Session, joinedload

from lti_app.core.clock import now
from lti_app.db.actor import Actor
from lti_app.models import Answer, Attempt, Event, Participant


class HistoryLine(NamedTuple):
    participant_id: int
    description: str
    answer_id: int | None = None
    # The answer's grade afterwards.
    share: float | None = None


def record(
    session: Session, subject: Participant | Answer, description: str, actor: Actor | None = None
) -> None:
    """Add a line to a grade's history. Call it after the change, so it notes the new grade."""
    event = Event(description=description, actor_id=actor.person.id if actor else None)
    if isinstance(subject, Answer):
        event.participant_id = subject.attempt.participant_id
        event.answer = subject
        event.share = subject.grade
    else:
        event.participant_id = subject.id
    session.add(event)


def record_all(
    session: Session, descriptions: Mapping[Answer, str], actor: Actor | None = None
) -> None:
    """Like `record`, for many stored answers in one statement."""
    lines = [
        HistoryLine(answer.attempt.participant_id, description, answer.id, answer.grade)
        for answer, description in descriptions.items()
    ]
    record_lines(session, lines, actor)


def record_lines(session: Session, lines: Sequence[HistoryLine], actor: Actor | None) -> None:
    """For a whole class, whose rows need not be loaded."""
    common = insert(Event).values(actor_id=actor.person.id if actor else None, created_at=now())
    if lines:
        session.flush()
        session.connection().execute(common, [line._asdict() for line in lines])


def history_of(session: Session, attempt: Attempt) -> Sequence[Event]:
    """The lines about its answers, and those about its student in this quiz. Newest first."""
    ids = [answer.id for answer in attempt.answers]
    return session.scalars(
        select(Event)
        .filter_by(participant_id=attempt.participant_id)
        .where(Event.answer_id.is_(None) | Event.answer_id.in_(ids))
        .options(joinedload(Event.actor))
        .order_by(Event.id.desc())
    ).all()
