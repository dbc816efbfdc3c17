"""Lists of a question's answers, for finding one and for going over marks again."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Select, func, select, true
from sqlalchemy.orm import Session, selectinload

from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import FLAGGED, GRADE, UNMARKED, Applied, select_answers
from lti_app.models import (
    Answer,
    Attempt,
    Mark,
    Participant,
    Person,
    Question,
    RandomCheck,
)

FILTERS = {
    "all": ("All", true()),
    "needed": ("Flagged", FLAGGED),
    "marked": ("Marked by a person", ~UNMARKED),
    "grader": ("Left to the grader", UNMARKED & Answer.latest_id.is_not(None) & ~FLAGGED),
    "sample": ("Random checks", Answer.id.in_(select(RandomCheck.answer_id))),
    "low": ("Half marks or less", GRADE <= 0.5),
}


@dataclass(frozen=True)
class Listing:
    question: Question
    # A key of FILTERS.
    show: str
    search: str
    searches_names: bool
    reach: Reach = EVERYONE

    def count(self, session: Session) -> int:
        return session.scalars(self._select(func.count())).one()

    def answers(self, session: Session, rows: slice) -> Sequence[Answer]:
        return session.scalars(
            self._select(Answer)
            .options(
                selectinload(Answer.attempt)
                .selectinload(Attempt.participant)
                .selectinload(Participant.student)
            )
            .order_by(Answer.id)
            .slice(rows.start, rows.stop)
        ).all()

    def before(self, session: Session, answer: Answer) -> int | None:
        return session.scalar(self._select(func.max(Answer.id)).where(Answer.id < answer.id))

    def after(self, session: Session, answer: Answer, seen_hashes: Collection[str]) -> int | None:
        later = self._select(func.min(Answer.id)).where(Answer.id > answer.id)
        return session.scalar(later.where(Answer.text_hash.not_in(seen_hashes)))

    def _select(self, column: Any) -> Select[Any]:
        query = (
            select_answers(column)
            .outerjoin(Mark, Answer.mark_id == Mark.id)
            .outerjoin(Applied, Answer.assessment_id == Applied.id)
            .where(Answer.question_id == self.question.id, FILTERS[self.show][1])
            .where(self.reach.has_attempt(Answer.attempt_id))
        )
        if not self.search:
            return query
        found = Answer.text.icontains(self.search, autoescape=True)
        if self.searches_names:
            query = query.join(Answer.attempt).join(Attempt.participant).join(Participant.student)
            found |= Person.name.icontains(self.search, autoescape=True)
        return query.where(found)
