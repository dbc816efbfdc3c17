"""Whose grade a change would move, so that a teacher can see it before it is made."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy.orm import Session

from lti_app.grades.settling import participants_with_work
from lti_app.grades.totals import Total, gradebook_total
from lti_app.models import Participant, Quiz


@dataclass(frozen=True)
class Move:
    participant: Participant
    before: Total | None
    after: Total | None
    # In a regrade, the total if only the rises were applied.
    after_rises: Total | None = None


def moves_from(session: Session, quiz: Quiz, change: Callable[[], object]) -> list[Move]:
    """Make the change, and list the gradebook totals that it moved.

    To preview it, roll back afterwards; to keep it, settle the quiz. The caller holds the lock.
    """
    before = {p: gradebook_total(p) for p in participants_with_work(session, quiz)}
    change()
    moves = [Move(p, total, gradebook_total(p)) for p, total in before.items()]
    return [move for move in moves if move.before != move.after]
