"""Where each of the bank's questions has been asked, and how hard it proved."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, select
from sqlalchemy.orm import Session, joinedload, selectinload

from lti_app.core.roles import Role
from lti_app.grades.conditions import GRADE, Applied
from lti_app.models import (
    Answer,
    Attempt,
    BankQuestion,
    CourseCopy,
    Membership,
    Participant,
    Question,
    Quiz,
    Wording,
)
from lti_app.models.quizzes import text_key
from lti_app.quizzes.bank import digest_of


@dataclass(frozen=True)
class Use:
    quiz: Quiz
    # Of first attempts, as in Insight: how many, the share of the points lost, and the last one.
    students: int = 0
    difficulty: float | None = None
    answered_at: datetime | None = None


def histories(
    session: Session, course_id: int, shown: Sequence[BankQuestion]
) -> dict[int, list[Use]]:
    """By id, the newest quiz first. Those of the courses that this one was copied from count."""
    by_digest = {each.digest: each.id for each in shown}
    earlier = _earlier_courses(session, course_id)
    has_prompt = Wording.prompt_key.in_([text_key(each.wording.prompt) for each in shown])
    questions = session.scalars(
        select(Question)
        .join(Question.quiz)
        .where(
            Question.bank_question_id.in_([each.id for each in shown])
            | (Quiz.course_id.in_(earlier) & Question.wordings.any(has_prompt))
        )
        .options(joinedload(Question.quiz).joinedload(Quiz.course), selectinload(Question.wordings))
        .order_by(Quiz.id.desc())
    ).all()
    results = _results(session, [each.id for each in questions], [course_id, *earlier])
    uses = defaultdict(list)
    for question in questions:
        use = Use(question.quiz, *results.get(question.id, ()))
        if question.course_id == course_id:
            uses[question.bank_question_id or 0].append(use)
        elif use.students and (banked_id := by_digest.get(digest_of(question.wording))):
            uses[banked_id].append(use)
    return uses


def _earlier_courses(session: Session, course_id: int) -> list[int]:
    line = [course_id]
    source_of = select(CourseCopy.source_id)
    while (
        source := session.scalar(source_of.filter_by(course_id=line[-1]))
    ) and source not in line:
        line.append(source)
    return line[1:]


def _results(
    session: Session, question_ids: Sequence[int], course_ids: Sequence[int]
) -> dict[int, tuple[int, float, datetime]]:
    testers = select(Membership.person_id).where(
        Membership.course_id.in_(course_ids), Membership.role == Role.TEST_STUDENT
    )
    rows = session.execute(
        select(Answer.question_id, func.count(), func.avg(GRADE), func.max(Attempt.submitted_at))
        .join(Answer.attempt)
        .join(Attempt.participant)
        .outerjoin(Answer.mark)
        .outerjoin(Applied, Answer.assessment_id == Applied.id)
        .where(Answer.question_id.in_(question_ids), Participant.student_id.not_in(testers))
        .where(Attempt.number == 1, GRADE.is_not(None))
        .group_by(Answer.question_id)
    )
    return {question_id: (count, 1 - mean, last) for question_id, count, mean, last in rows}
