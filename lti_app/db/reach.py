"""Whose work a member of staff is looking at: everyone's, or that of some groups."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, SQLColumnExpression, literal, select, true
from sqlalchemy.orm import Session

from lti_app.models import Attempt, GroupMember, Participant


@dataclass(frozen=True)
class Reach:
    # None is everyone.
    group_ids: frozenset[int] | None = None

    @property
    def is_limited(self) -> bool:
        return self.group_ids is not None

    def has_student(self, person_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        if self.group_ids is None:
            return true()
        members = select(GroupMember.person_id).where(GroupMember.group_id.in_(self.group_ids))
        return person_id.in_(members)

    def has_attempt(self, attempt_id: SQLColumnExpression[int]) -> ColumnElement[bool]:
        if self.group_ids is None:
            return true()
        theirs = (
            select(Attempt.id).join(Participant).where(self.has_student(Participant.student_id))
        )
        return attempt_id.in_(theirs.correlate(None))

    def includes(self, session: Session, person_id: int) -> bool:
        return not self.is_limited or bool(
            session.scalar(select(self.has_student(literal(person_id))))
        )


EVERYONE = Reach()
