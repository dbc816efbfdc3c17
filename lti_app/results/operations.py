"""Releasing held attempts, and marking one answer in points."""

from sqlalchemy import update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Conflict
from lti_app.core.form_input import as_typed, read_share
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import held_attempts
from lti_app.grades.history import HistoryLine, record, record_lines
from lti_app.grades.marks import give_mark
from lti_app.grades.settling import settle, settle_class
from lti_app.grades.totals import is_held
from lti_app.models import Answer, Attempt, Quiz


def release(
    session: Session, actor: Actor, attempt: Attempt, last_answer_id: int | None = None
) -> bool:
    """Returns whether it was held. `last_answer_id` is its newest answer that the page knew of."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, attempt.quiz.id)
    if not is_held(attempt):
        return False
    if last_answer_id is not None and any(each.id > last_answer_id for each in attempt.answers):
        raise Conflict(
            "The student has changed this attempt since your page was shown, so it was not "
            "released. Look at it again."
        )
    attempt.released_at = now()
    record(session, attempt.participant, _line(attempt.number), actor)
    settle(session, attempt.participant)
    return True


def release_all(
    session: Session, actor: Actor, quiz: Quiz, last_answer_id: int, reach: Reach = EVERYONE
) -> int:
    """Release the held attempts that have no answer newer than this one. Returns how many."""
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    is_newer = Attempt.answers.any(Answer.id > last_answer_id)
    rows = session.execute(
        held_attempts(quiz, Attempt.id, Attempt.participant_id, Attempt.number).where(
            ~is_newer, reach.has_attempt(Attempt.id)
        )
    )
    held = rows.all()
    released = update(Attempt).where(Attempt.id.in_([each.id for each in held]))
    session.execute(released.values(released_at=now()))
    record_lines(
        session, [HistoryLine(each.participant_id, _line(each.number)) for each in held], actor
    )
    settle_class(session, {each.participant_id for each in held})
    return len(held)


def _line(number: int) -> str:
    return f"Released attempt {number}"


def mark_in_points(
    session: Session,
    actor: Actor,
    answer: Answer,
    points: str,
    *,
    seen_points: float | None,
    seen_mark_id: int | None,
    comment: str,
    personal: bool,
) -> None:
    actor.require(Permission.MARK)
    lock_quiz(session, answer.question.quiz_id)
    give_mark(
        session,
        actor,
        [answer],
        read_share(points, answer.question.points, seen_points),
        seen_marks={answer.id: seen_mark_id},
        comment=as_typed(comment).strip(),
        personal=personal,
    )
