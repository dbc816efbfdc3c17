"""Stores an attempt, however it arrived."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.queue import Queue, wake
from lti_app.db.rows import get_or_create
from lti_app.grades.history import record
from lti_app.grades.learning import request_learning
from lti_app.grades.marks import inherit_marks
from lti_app.grades.opinions import request_first_opinions
from lti_app.grades.removal import delete_answers
from lti_app.grades.settling import settle
from lti_app.grades.texts import text_hash
from lti_app.models import Answer, Appeal, Attempt, Event, Participant, Quiz, Wording


def add_attempt(
    session: Session,
    participant: Participant,
    answers: Sequence[tuple[Wording, str]],
    *,
    submission_key: str,
    submitted_at: datetime | None = None,
    in_background: bool = False,
    from_draft: bool = False,
    timed_out: bool = False,
    is_imported: bool = False,
) -> Attempt:
    """Store answers for grading. The caller holds the quiz's lock and has checked the terms."""
    attempt = Attempt(
        number=len(participant.attempts) + 1,
        submission_key=submission_key,
        submitted_at=submitted_at or now(),
        from_draft=from_draft,
        timed_out=timed_out,
        may_be_sent=participant.was_told and not is_imported,
        answers=[_new_answer(wording, text, in_background) for wording, text in answers],
    )
    participant.attempts.append(attempt)
    _send_for_grading(session, attempt, attempt.answers)
    return attempt


def replace_answers(
    session: Session,
    attempt: Attempt,
    answers: Sequence[tuple[Wording, str]],
    submitted_at: datetime,
    *,
    in_background: bool = False,
) -> None:
    """Put newer text in an attempt that was made from a draft. The caller holds the quiz's lock.

    It stays the same attempt, so that the LMS counts one. An unchanged answer keeps its grade. A
    changed one gets a new row, so that no mark meant for the old text can land on the new.
    """
    before = {answer.question_id: answer for answer in attempt.answers}
    added, replaced = [], []
    for wording, text in answers:
        old = before.get(wording.question_id)
        if old and old.text == text:
            old.wording_id, old.in_background = wording.id, in_background
            continue
        added.append(_new_answer(wording, text, in_background))
        if old:
            _move_to_history(session, old)
            replaced.append(old)

    if replaced:
        session.flush()
        delete_answers(session, Answer.id.in_([answer.id for answer in replaced]))
        session.expire(attempt, ["answers"])
    if added:
        # Nobody has seen or released the grades of the new text.
        attempt.submitted_at, attempt.seen_at, attempt.released_at = submitted_at, None, None
        attempt.may_be_sent = attempt.participant.was_told
    else:
        attempt.submitted_at = min(attempt.submitted_at, submitted_at)
    attempt.answers.extend(added)
    _send_for_grading(session, attempt, added)


def _move_to_history(session: Session, answer: Answer) -> None:
    """Keep what the student and their teachers wrote, as the answer itself is to go."""
    participant, question = answer.attempt.participant, answer.question
    name = f"Question {question.quiz.questions.index(question) + 1}"
    for event in session.scalars(select(Event).filter_by(answer_id=answer.id)).all():
        worth = "" if event.share is None else f", {event.share * question.points:g} points"
        event.description = f"{name} (the draft{worth}): {event.description}"
        event.answer, event.share = None, None
    for appeal in session.scalars(select(Appeal).filter_by(answer_id=answer.id)).all():
        reply = f" Reply: {appeal.reply}" if appeal.reply else ""
        record(session, participant, f"{name} (the draft): Appealed: {appeal.message}{reply}")
    if answer.text.strip():
        record(session, participant, f"{name} was replaced. The draft said: {answer.text}")
    if answer.mark:
        request_learning(session, question)


def _new_answer(wording: Wording, text: str, in_background: bool) -> Answer:
    return Answer(
        question_id=wording.question_id,
        wording_id=wording.id,
        text=text,
        text_hash=text_hash(text),
        grading_due_at=now(),
        in_background=in_background,
    )


def _send_for_grading(session: Session, attempt: Attempt, answers: Sequence[Answer]) -> None:
    session.flush()
    inherit_marks(session, answers)
    request_first_opinions(session, attempt, answers)
    settle(session, attempt.participant)
    wake(session, Queue.GRADING)


def enter_student(session: Session, quiz: Quiz, student_id: int) -> Participant:
    """For a student who may not have launched. The LMS tells their dates only when they do."""
    return get_or_create(session, Participant, quiz_id=quiz.id, student_id=student_id)
