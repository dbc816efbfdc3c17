"""Identical answers: how far a mark would spread among them, and where their grades differ."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import case, func, select, true, tuple_
from sqlalchemy.orm import Session, selectinload

from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import GRADE, UNMARKED, counted_answers
from lti_app.models import Answer, Attempt, Mark, Participant, Quiz

_SAME_TEXT = (Answer.question_id, Answer.text_hash)


@dataclass(frozen=True)
class Difference:
    """One text, given as the answer to one question, that has more than one grade."""

    question_id: int
    text_hash: str
    # Only marks "for this student only" part them.
    on_purpose: bool


def differences(session: Session, quiz: Quiz, reach: Reach = EVERYONE) -> list[Difference]:
    shared_grade = case((UNMARKED | ~Mark.personal, GRADE))
    rows = session.execute(
        counted_answers(quiz, *_SAME_TEXT, func.count(shared_grade.distinct()))
        .where(reach.has_attempt(Answer.attempt_id))
        .group_by(*_SAME_TEXT)
        .having(func.min(GRADE) != func.max(GRADE))
        .order_by(*_SAME_TEXT)
    )
    found = [
        Difference(question_id, text_hash, count < 2) for question_id, text_hash, count in rows
    ]
    return sorted(found, key=lambda difference: difference.on_purpose)


def answers_by_grade(
    session: Session, shown: Sequence[Difference], reach: Reach
) -> list[dict[float, list[Answer]]]:
    """For each difference, who has which grade."""
    groups: dict[tuple[int, str], dict[float, list[Answer]]] = {
        (difference.question_id, difference.text_hash): defaultdict(list) for difference in shown
    }
    student = (
        selectinload(Answer.attempt)
        .selectinload(Attempt.participant)
        .selectinload(Participant.student)
    )
    query = select(Answer).where(tuple_(*_SAME_TEXT).in_(list(groups))).order_by(Answer.id)
    for answer in session.scalars(
        query.where(reach.has_attempt(Answer.attempt_id)).options(student)
    ):
        if answer.grade is not None:
            groups[answer.question_id, answer.text_hash][answer.grade].append(answer)
    return [group for group in groups.values() if group]


def spread_of_new_marks(session: Session, actor: Actor, attempt: Attempt) -> dict[int, int]:
    """By question id, how many other answers would get this person's mark too."""
    may_replace = true() if actor.may(Permission.MANAGE) else Mark.marker_id == actor.person.id
    texts = [(answer.question_id, answer.text_hash) for answer in attempt.answers]
    rows = session.execute(
        select(Answer.question_id, func.count())
        .outerjoin(Answer.mark)
        .where(tuple_(*_SAME_TEXT).in_(texts), Answer.attempt_id != attempt.id)
        .where(UNMARKED | (~Mark.personal & may_replace))
        .group_by(Answer.question_id)
    )
    return {row[0]: row[1] for row in rows}


def spread_of_given_marks(session: Session, attempt: Attempt) -> dict[int, int]:
    """By question id, how many other answers would lose their mark if this one's were undone."""
    sources = [a.mark.decision_id for a in attempt.answers if a.mark]
    rows = session.execute(
        select(Answer.question_id, func.count())
        .join(Answer.mark)
        .where(Mark.id.in_(sources) | Mark.source_id.in_(sources), Answer.attempt_id != attempt.id)
        .group_by(Answer.question_id)
    )
    return {row[0]: row[1] for row in rows}
