"""Which attempt a student is working on, which an import or an unmatching can change."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from lti_app.models import Draft, Participant


def next_number(participant: Participant) -> int:
    """The attempt that the student is working on. Only pressing Submit ends one."""
    return max((each.number for each in participant.attempts if not each.from_draft), default=0) + 1


@contextmanager
def keeping_draft(session: Session, participant: Participant) -> Iterator[None]:
    """While attempts are added or taken away, the draft stays that of the next one."""
    before = next_number(participant)
    yield
    if (after := next_number(participant)) != before:
        theirs = Draft.participant_id == participant.id
        session.execute(delete(Draft).where(theirs, Draft.number != before))
        session.execute(update(Draft).where(theirs).values(number=after))
