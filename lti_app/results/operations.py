"""Releasing held attempts, and marking one answer in points."""

from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Conflict
from lti_app.core.form_input import as_typed, read_share
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import lock_quiz
from lti_app.db.reach import EVERYONE, Reach
from lti_app.grades.conditions import held_attempts
from lti_app.grades.history import record
from lti_app.grades.marks import give_mark
from lti_app.grades.settling import settle
from lti_app.grades.totals import is_held
from lti_app.models import Answer, Attempt, Quiz
from lti_app.results.students import load_participants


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
    _release(session, actor, attempt)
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
        held_attempts(quiz, Attempt.id, Attempt.participant_id).where(
            ~is_newer, reach.has_attempt(Attempt.id)
        )
    )
    held = {row.id: row.participant_id for row in rows}
    with session.no_autoflush:  # One write for the class keeps the lock short.
        for participant in load_participants(session, sorted(set(held.values()))):
            for attempt in participant.attempts:
                if attempt.id in held:
                    _release(session, actor, attempt)
            settle(session, participant)
    return len(held)


def _release(session: Session, actor: Actor, attempt: Attempt) -> None:
    attempt.released_at = now()
    record(session, attempt.participant, f"Released attempt {attempt.number}", actor)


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
