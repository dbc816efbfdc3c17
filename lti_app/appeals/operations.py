from collections.abc import Sequence
from typing import Any

from flask_babel import _
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session, selectinload

from grader.types import MAX_TEXT_LENGTH
from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Forbidden, Refusal
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.reach import Reach
from lti_app.grades.history import record
from lti_app.grades.marks import give_mark
from lti_app.models import Answer, Appeal, Attempt, Mark, Participant, Question, Quiz, Scoring
from lti_app.web.filters import number


def open_appeal(session: Session, actor: Actor, answer: Answer, message: str) -> Appeal:
    actor.require(Permission.TAKE)
    if answer.student_id != actor.person.id:
        raise Forbidden(_("You can only ask about your own answers."))
    _check_text(message, _("Say what you would like your teacher to look at."))
    lock_quiz(session, answer.question.quiz_id)
    check_appealable(answer)
    if waiting := session.scalar(select(Appeal).filter_by(answer_id=answer.id, replied_at=None)):
        if waiting.message == message:  # Sent twice.
            return waiting
        raise Conflict(_("You have already asked about this answer. Please wait for the reply."))
    appeal = Appeal(answer=answer, message=message, share_before=answer.grade)
    session.add(appeal)
    record(session, answer, f"Appealed: {message}", actor)
    return appeal


def check_appealable(answer: Answer) -> None:
    is_counted = answer.question.scoring is Scoring.COUNTED
    if not (answer.is_seen and is_counted and answer.grade is not None):
        raise Conflict(_("This answer has no mark to look at again."))


def reply_to(
    session: Session,
    actor: Actor,
    appeal: Appeal,
    reply: str,
    *,
    seen_mark_id: int | None,
    share: float | None = None,
) -> None:
    """Close an appeal, with a new mark for this student only if a share is given."""
    actor.require(Permission.MARK)
    _check_text(reply, "Write a reply for the student.")
    answer = appeal.answer
    lock_quiz(session, answer.question.quiz_id)
    if appeal.replier:
        is_same_mark = share is None or share == answer.grade
        if appeal.replier_id == actor.person.id and appeal.reply == reply and is_same_mark:
            return  # Sent twice.
        raise Conflict(f"{appeal.replier.display_name} has already replied. Yours was not sent.")
    if answer.mark_id != seen_mark_id:
        raise Conflict(
            "This answer's mark changed while you were looking at it. "
            "Your reply was not sent: check the new mark and send it again."
        )
    if share is not None:
        seen_marks = {answer.id: seen_mark_id}
        give_mark(session, actor, [answer], share, seen_marks=seen_marks, personal=True)
    appeal.reply, appeal.replier_id, appeal.replied_at = reply, actor.person.id, now()
    appeal.share_after = answer.grade if share is None else share
    record(session, answer, f"Replied to the appeal: {reply}", actor)


def _check_text(text: str, if_blank: str) -> None:
    if not text.strip():
        raise Refusal(if_blank)
    if len(text) > MAX_TEXT_LENGTH:
        raise Refusal(
            _("A message can have at most %(limit)s characters.", limit=number(MAX_TEXT_LENGTH))
        )


def _select_appeals(column: Any, quiz: Quiz, replied: bool, reach: Reach) -> Select[Any]:
    return (
        select(column)
        .join_from(Appeal, Appeal.answer)
        .join(Answer.question)
        .where(Question.quiz_id == quiz.id, reach.has_attempt(Answer.attempt_id))
        .where(Appeal.replied_at.is_not(None) if replied else Appeal.replied_at.is_(None))
    )


def count_appeals(session: Session, quiz: Quiz, *, replied: bool, reach: Reach) -> int:
    return session.scalars(_select_appeals(func.count(), quiz, replied, reach)).one()


def list_appeals(
    session: Session, quiz: Quiz, rows: slice, *, replied: bool, reach: Reach
) -> Sequence[Appeal]:
    """Open appeals, oldest first, or replied ones, newest first."""
    answer = selectinload(Appeal.answer)
    return session.scalars(
        _select_appeals(Appeal, quiz, replied, reach)
        .order_by(Appeal.replied_at.desc(), Appeal.id)
        .slice(rows.start, rows.stop)
        .options(
            selectinload(Appeal.replier),
            answer.joinedload(Answer.attempt)
            .joinedload(Attempt.participant)
            .joinedload(Participant.student),
            answer.joinedload(Answer.mark).joinedload(Mark.marker),
            answer.selectinload(Answer.wording),
            answer.selectinload(Answer.question).selectinload(Question.wordings),
        )
    ).all()


def appeals_on(session: Session, answers: Sequence[Answer]) -> dict[int, list[Appeal]]:
    """By answer id, oldest first."""
    by_answer: dict[int, list[Appeal]] = {}
    for appeal in session.scalars(
        select(Appeal)
        .where(Appeal.answer_id.in_([answer.id for answer in answers]))
        .options(selectinload(Appeal.replier))
        .order_by(Appeal.id)
    ):
        by_answer.setdefault(appeal.answer_id, []).append(appeal)
    return by_answer
