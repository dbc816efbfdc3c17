"""Beginning an attempt: its draw, and its clock."""

from datetime import datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.attempts.answer_form import load_participant, load_questions
from lti_app.attempts.collecting import collect_if_due
from lti_app.attempts.submitting import attempt_from_draft, end_attempt, fix_draw, lacks_draw
from lti_app.core.clock import now
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.locks import lock_quiz
from lti_app.db.rows import insert_if_absent
from lti_app.grades.history import record
from lti_app.grades.numbering import next_number
from lti_app.grades.settling import settle
from lti_app.grades.terms import (
    awaits_start,
    clock_ends_at,
    closes_at,
    is_out_of_time,
    terms_for,
    time_left,
    why_closed,
)
from lti_app.models import Draft, Participant, Quiz


def number_to_start(participant: Participant) -> int:
    """As a new attempt would be numbered, which stands still while a worker submits the last."""
    return next_number(participant) + is_out_of_time(participant)


def start(session: Session, actor: Actor, quiz: Quiz, number: int) -> None:
    """Start the clock, or restart a stopped one. A second press, from anywhere, does nothing."""
    actor.require(Permission.TAKE)
    lock_quiz(session, quiz.id)
    participant = load_participant(session, quiz.id, actor.person.id)
    if not awaits_start(participant) or number != number_to_start(participant):
        return
    if is_out_of_time(participant):
        _close_timed_out(session, participant)
    if participant.started_at and participant.stopped_at:
        left = counted(round(time_left(participant).total_seconds() / 60, 1), "minute")
        record(session, participant, f"Started the clock again, with {left} left")
        participant.started_at += now() - participant.stopped_at
        participant.stopped_at = None
    else:
        begin(session, participant, now())


def begin(session: Session, participant: Participant, at: datetime) -> None:
    """Give the attempt in hand its draw and its clock, if it lacks either and is open."""
    if not _lacks_either(participant) or why_closed(participant, at):
        return
    lock_quiz(session, participant.quiz_id)
    load_questions(session, participant.quiz)
    fix_draw(session, participant)
    if (minutes := terms_for(participant).minutes) and not participant.started_at:
        participant.started_at, number = now(), next_number(participant)
        # It is the draft that a worker finds when the time is up.
        key = {"participant_id": participant.id, "number": number}
        insert_if_absent(session, Draft, **key, due_at=closes_at(participant))
        record(session, participant, f"Started an attempt of {counted(minutes, 'minute')}")


def collect_if_timed_out(session: Session, participant: Participant) -> None:
    """So that a student whose time has just run out need not wait for a worker."""
    if (end := clock_ends_at(participant)) and end < now() and not participant.stopped_at:
        lock_quiz(session, participant.quiz_id)
        theirs = select(Draft).filter_by(participant_id=participant.id)
        for draft in session.scalars(theirs.with_for_update()).all():
            collect_if_due(session, draft, load_questions(session, participant.quiz))


def _lacks_either(participant: Participant) -> bool:
    lacks_clock = participant.started_at is None and terms_for(participant).minutes is not None
    return lacks_clock or lacks_draw(participant)


def _close_timed_out(session: Session, participant: Participant) -> None:
    """From now on more time cannot reopen it."""
    collect_if_timed_out(session, participant)
    if attempt := attempt_from_draft(participant):
        attempt.from_draft, attempt.timed_out = False, True
        settle(session, participant)
    end_attempt(session, participant)
