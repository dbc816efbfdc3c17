from collections.abc import Mapping

from sqlalchemy import insert
from sqlalchemy.orm import Session

from lti_app.db.actor import Actor
from lti_app.models import Answer, Event, Participant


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
    rows = [
        {
            "participant_id": answer.attempt.participant_id,
            "answer_id": answer.id,
            "actor_id": actor.person.id if actor else None,
            "description": description,
            "share": answer.grade,
        }
        for answer, description in descriptions.items()
    ]
    if rows:
        session.execute(insert(Event).execution_options(render_nulls=True), rows)
