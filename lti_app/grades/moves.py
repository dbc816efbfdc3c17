"""Whose grade a change would move, so that a teacher can see it before it is made."""

from dataclasses import dataclass

from lti_app.grades.totals import Total
from lti_app.models import Participant


@dataclass(frozen=True)
class Move:
    participant: Participant
    before: Total | None
    after: Total | None
    # In a regrade, the total if only the rises were applied.
    after_rises: Total | None = None
