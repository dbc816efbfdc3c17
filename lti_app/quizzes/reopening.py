"""What a teacher should know before, and after, letting students back into a quiz."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session, selectinload

from lti_app.grades.terms import is_closed_for_everyone, reveals_references, why_closed
from lti_app.models import Attempt, Participant, Quiz, RevealPolicy
from lti_app.quizzes.operations import has_grades


@dataclass(frozen=True)
class Exposure:
    # The quiz has closed, and students can see its references.
    is_on_show: bool
    # Those who have been shown references that were not meant to help them, in order of name.
    seen_by: list[Participant]

    @property
    def can_use_them(self) -> list[Participant]:
        return [each for each in self.seen_by if not why_closed(each)]


def exposure_of(session: Session, quiz: Quiz) -> Exposure:
    has_seen: ColumnElement[bool] = Attempt.references_seen_at.is_not(None)
    if quiz.reveal is RevealPolicy.WITH_FEEDBACK:
        # They are meant for the next attempt, and not for carrying on with the same one.
        has_seen &= Attempt.from_draft
    seen_by = session.scalars(
        select(Participant)
        .where(Participant.quiz_id == quiz.id, Participant.attempts.any(has_seen))
        .options(selectinload(Participant.student), selectinload(Participant.attempts))
    )
    return Exposure(
        is_on_show=has_grades(session, quiz)
        and is_closed_for_everyone(session, quiz)
        and reveals_references(session, quiz),
        seen_by=sorted(seen_by, key=lambda each: each.student.display_name),
    )
