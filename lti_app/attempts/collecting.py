"""Submits the drafts that are left when a quiz closes or their time runs out."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from sqlalchemy import ColumnElement, Select, select, update
from sqlalchemy.orm import Session, selectinload

from lti_app.attempts.answer_form import (
    load_questions,
    pair_with_wordings,
)
from lti_app.attempts.draws import in_draw
from lti_app.attempts.submitting import (
    attempt_from_draft,
    has_same_texts,
    note_order,
    store,
)
from lti_app.core.clock import now
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import Database
from lti_app.db.locks import lock_quiz
from lti_app.grades.attempts import add_attempt, replace_answers
from lti_app.grades.history import record
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import (
    attempts_left,
    clock_ends_at,
    closes_at,
    is_out_of_time,
)
from lti_app.models import Attempt, Draft, Participant, Question, Quiz, Wording

BATCH_SIZE = 25
RETRY = timedelta(minutes=1)


def submit_due_drafts(database: Database) -> bool:
    """Submit, or put off, the next few drafts that are due. Returns whether there were any."""
    is_due = Draft.due_at <= now()
    with database() as session:
        first = select(Participant.quiz_id).join(Draft).where(is_due).order_by(Draft.due_at)
        quiz_id = session.scalar(first.limit(1))
    if quiz_id is None:
        return False
    try:
        with database.begin() as session:
            _sweep(session, quiz_id, is_due)
    except Exception:
        # One quiz in trouble must not hold up the others' drafts.
        with database.begin() as session:
            lock_quiz(session, quiz_id)
            in_quiz = Draft.participant_id.in_(select(Participant.id).filter_by(quiz_id=quiz_id))
            session.execute(update(Draft).where(in_quiz, is_due).values(due_at=now() + RETRY))
        raise
    return True


def _sweep(session: Session, quiz_id: int, is_due: ColumnElement[bool]) -> None:
    lock_quiz(session, quiz_id)
    quiz = session.get_one(Quiz, quiz_id)
    questions = load_questions(session, quiz)
    due = _drafts_of(quiz).where(is_due).limit(BATCH_SIZE).with_for_update(of=Draft)
    for draft in session.scalars(due).all():
        collect_if_due(session, draft, questions)


def collect_if_due(session: Session, draft: Draft, questions: list[Question]) -> None:
    """The caller has locked the quiz, and then the draft."""
    participant = draft.participant
    end = closes_at(participant)
    if is_due_for_submission(draft, questions):
        _submit_at_close(session, draft, questions)
    if end and end <= now() and participant.started_at:
        participant.stopped_at = max(end, participant.started_at)
    draft.due_at, draft.admitted = end if end and end > now() else None, ""


def is_due_for_submission(draft: Draft, questions: list[Question]) -> bool:
    """Whether the lock date or the time has passed, and the draft is to be submitted."""
    participant = draft.participant
    has_closed = (end := closes_at(participant)) is not None and end <= now()
    return has_closed and not participant.quiz.finalised_at and _can_submit(draft, questions)


def waiting_drafts(session: Session, quiz: Quiz) -> Sequence[Draft]:
    """The drafts that `submit_drafts` would submit."""
    questions = load_questions(session, quiz)
    return [draft for draft in session.scalars(_drafts_of(quiz)) if _can_submit(draft, questions)]


def submit_drafts(
    session: Session, actor: Actor, quiz: Quiz, only: Collection[int] | None = None
) -> int:
    """Submit each draft that has text and an attempt left, whatever the date. Returns how many.

    A teacher has asked, so each counts as if its student had pressed Submit. `only` limits it to
    the participants with these ids.
    """
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    questions = load_questions(session, quiz)
    drafts = session.scalars(_drafts_of(quiz).with_for_update(of=Draft)).all()
    chosen = [draft for draft in drafts if only is None or draft.participant_id in only]
    waiting = [draft for draft in chosen if _can_submit(draft, questions)]
    for draft in waiting:
        participant = draft.participant
        answers = _answers_in(draft, questions)
        attempt = store(session, participant, answers, _closed_at(draft), in_background=True)
        attempt.was_collected = True
        record(session, participant, f"Saved draft submitted as attempt {attempt.number}", actor)
    return len(waiting)


def _drafts_of(quiz: Quiz) -> Select[Draft]:
    attempts = selectinload(Draft.participant).selectinload(Participant.attempts)
    return (
        select(Draft)
        .join(Draft.participant)
        .where(Participant.quiz_id == quiz.id)
        .options(attempts.selectinload(Attempt.answers))
        .order_by(Draft.id)
    )


def _answers_in(draft: Draft, questions: list[Question]) -> list[tuple[Wording, str]]:
    drawn = in_draw(questions, draft.participant.draw)
    return pair_with_wordings(drawn, draft.texts, draft.worded_at)


def _has_timed_out(participant: Participant) -> bool:
    """Whether the whole of the time ran out, and did so by the lock."""
    return is_out_of_time(participant) and clock_ends_at(participant) == closes_at(participant)


def _can_submit(draft: Draft, questions: list[Question]) -> bool:
    answers = _answers_in(draft, questions)
    earlier, is_timed_out = attempt_from_draft(draft.participant), _has_timed_out(draft.participant)
    return (
        draft.number == next_number(draft.participant)
        and attempts_left(draft.participant) != 0
        # A timed attempt is used even if it is blank, or its questions could be read for free.
        and any(is_timed_out or text.strip() for _wording, text in answers)
        and not (earlier and has_same_texts(earlier, draft.texts))
    )


def _submit_at_close(session: Session, draft: Draft, questions: list[Question]) -> None:
    """The draft stays, for the student to carry on with if they are given more time."""
    participant, submitted_at = draft.participant, _closed_at(draft)
    answers = _answers_in(draft, questions)
    earlier = attempt_from_draft(participant)
    is_timed_out = _has_timed_out(participant)
    # Either this text was in by the same lock, and was still waiting to be saved, or one clock
    # has run for both.
    if earlier and (draft.saved_at <= earlier.submitted_at or earlier.timed_out or is_timed_out):
        earlier.timed_out |= is_timed_out
        replace_answers(session, earlier, answers, submitted_at, in_background=not is_timed_out)
        note_order(earlier, answers)
        record(session, participant, f"Attempt {earlier.number} took the draft's last changes")
        return
    attempt = add_attempt(
        session,
        participant,
        answers,
        submission_key=uuid4().hex,
        submitted_at=submitted_at,
        # A student whose time has run out is at their screen.
        in_background=not is_timed_out,
        from_draft=True,
        timed_out=is_timed_out,
    )
    note_order(attempt, answers)
    line = f"Saved draft submitted as attempt {attempt.number}"
    if is_timed_out:
        line += ", as its time ran out"
    elif attempt.number > 1:
        line += ". It cannot lower the grade"
    record(session, participant, line)


def _closed_at(draft: Draft) -> datetime:
    """The lock date or the end of its time, so that a slow worker makes nobody late."""
    closed_at = min(closes_at(draft.participant) or now(), now())
    return max(closed_at, draft.saved_at)
