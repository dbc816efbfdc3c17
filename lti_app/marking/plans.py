"""A quiz's answers as the stopping rule sees them."""

from typing import NamedTuple

from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from grader.stopping.entries import REASONS_FOR_A_PERSON, Entry
from grader.stopping.plan import Plan
from grader.types import Reason
from lti_app.grades.conditions import Latest, has_reason, select_answers
from lti_app.models import Answer, Assessment, Mark, Quiz, RandomCheck, Scoring


class QuizPlan(NamedTuple):
    plan: Plan
    # Every answer that has been assessed or marked, whether or not its question counts.
    entries: list[Entry]
    # By the id of an unmarked answer. Equal for those that share a screen.
    screens: dict[int, object]


def plan_of(session: Session, quiz: Quiz) -> QuizPlan:
    questions = {question.id: (question.points, question.scoring) for question in quiz.questions}
    needs_a_person = or_(*(has_reason(Latest, each) for each in sorted(REASONS_FOR_A_PERSON)))
    query = (
        select_answers(Answer.id, Answer.question_id, Answer.attempt_id, Answer.text_hash)
        .add_columns(Answer.expected_error, Answer.group, Answer.pulled_out, Latest.mark)
        .add_columns(func.coalesce(Mark.revised_share, Mark.share), Mark.personal, Mark.source_id)
        .add_columns(RandomCheck.id, needs_a_person, has_reason(Latest, Reason.READERS_DISAGREE))
        .outerjoin(Answer.mark)
        .outerjoin(RandomCheck, RandomCheck.answer_id == Answer.id)
        .where(Answer.question_id.in_(questions))
        .where(Answer.latest_id.is_not(None) | Answer.mark_id.is_not(None))
        .order_by(Answer.id)
    )
    entries, counted = [], []
    screens: dict[int, object] = {}
    for row in session.connection().execute(query).all():
        answer_id, question_id, attempt_id, text, error, group, pulled_out, suggested = row[:8]
        given, personal, source_id, drawn, is_needed, is_disputed = row[8:]
        points, scoring = questions[question_id]
        entry = Entry(
            *(answer_id, question_id, attempt_id, text, points, suggested or 0.0),
            # A penalty, or a mark that came before the grader's, says nothing of its errors.
            expected_error=0.0 if personal or suggested is None else error,
            teachers_mark=given,
            is_decision=given is not None and not personal and source_id is None,
            is_check=drawn is not None,
            needs_a_person=bool(is_needed or pulled_out),
            readers_disagree=bool(is_disputed),
        )
        entries.append(entry)
        if scoring is Scoring.COUNTED:
            counted.append(entry)
        elif scoring is Scoring.CREDITED:
            counted.append(Entry(answer_id, question_id, attempt_id, text, points, 1.0, 0.0))
        if given is None:
            screens[answer_id] = question_id, text if pulled_out or group is None else group
    return QuizPlan(Plan(counted, quiz.tolerance, quiz.boundaries), entries, screens)


def add_check(session: Session, answer_id: int) -> None:
    """The caller holds the lock."""
    answer = session.get_one(Answer, answer_id)
    session.add(RandomCheck(answer_id=answer.id, assessment_id=answer.latest_id))
    session.flush()  # `plan_of` reads past the session, and would draw it again.


def assessment_when_drawn(session: Session, answer: Answer) -> Assessment | None:
    return session.scalar(
        select(Assessment).join(RandomCheck).where(RandomCheck.answer_id == answer.id)
    )
