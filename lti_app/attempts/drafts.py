"""Saves and discards drafts, and submits those that are left when a quiz closes."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from uuid import uuid4

from flask_babel import _
from sqlalchemy import ColumnElement, Select, select, update
from sqlalchemy.orm import Session, selectinload

from lti_app.attempts.answer_form import (
    AnswerForm,
    load_participant,
    load_questions,
    pair_with_wordings,
)
from lti_app.attempts.submitting import (
    DraftIsNewer,
    attempt_from_draft,
    has_same_texts,
    store,
    texts_of,
)
from lti_app.core.clock import now
from lti_app.core.errors import Conflict
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.database import Database, get_or_create, insert_if_absent, lock_quiz
from lti_app.grades.attempts import add_attempt, replace_answers
from lti_app.grades.history import record
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import attempts_left, terms_for, why_closed
from lti_app.models import Attempt, Draft, Participant, Question, Quiz

BATCH_SIZE = 25
# A first save holds no lock, and may miss a change of dates. A worker looks again after this long.
FIRST_CHECK = timedelta(minutes=1)
RETRY = timedelta(minutes=1)


def save_draft(session: Session, actor: Actor, quiz: Quiz, answer_form: AnswerForm) -> Draft:
    """Keep the form's text, unless what is kept is newer. A too long answer keeps its last text.

    A whole class saves every few seconds, so this locks one draft and not the quiz.
    """
    draft = _lock_draft(session, actor, quiz, answer_form)
    if answer_form.page_key == draft.page_key and answer_form.edits < draft.edits:
        return draft  # A later save from the same page has overtaken this one.

    fitting = {
        key: text for key, text in answer_form.texts.items() if key not in answer_form.too_long
    }
    texts = saved_texts(draft.participant, draft) | fitting
    draft.texts = {k: texts[k] for k in (str(each.id) for each in quiz.questions) if k in texts}
    draft.worded_at, draft.saved_at = min(answer_form.worded_at, now()), answer_form.arrived_at
    draft.page_key, draft.edits = answer_form.page_key, answer_form.edits
    draft.revision += 1
    if why_closed(draft.participant):
        draft.due_at = now()  # It has waited past the lock, and perhaps past the sweep.
    return draft


def start_from_last(session: Session, actor: Actor, quiz: Quiz) -> None:
    """Put the last attempt's answers in the draft, wherever nothing has been typed."""
    participant = load_participant(session, quiz.id, actor.person.id)
    if not participant.attempts:
        return
    last = participant.attempts[-1]
    answer_form = AnswerForm(next_number(participant), {}, now(), 0, uuid4().hex, 0, now())
    draft = _lock_draft(session, actor, quiz, answer_form)
    typed = {key: text for key, text in draft.texts.items() if text.strip()}
    draft.texts, draft.saved_at = texts_of(last) | typed, now()
    # So that the page says which questions have changed since.
    draft.worded_at = max(last.submitted_at, *(each.wording.created_at for each in last.answers))
    draft.page_key, draft.edits = answer_form.page_key, 0
    draft.revision += 1


def discard_draft(session: Session, actor: Actor, quiz: Quiz, answer_form: AnswerForm) -> None:
    draft = _lock_draft(session, actor, quiz, answer_form)
    draft.texts = {}
    # The row stays, so that a save that is still on its way cannot bring the text back.
    draft.page_key, draft.edits = answer_form.page_key, answer_form.edits + 1
    draft.revision += 1


def _lock_draft(session: Session, actor: Actor, quiz: Quiz, answer_form: AnswerForm) -> Draft:
    """The draft that this form may write to."""
    actor.require(Permission.TAKE)
    participant = get_or_create(session, Participant, quiz_id=quiz.id, student_id=actor.person.id)
    key = {"participant_id": participant.id, "number": answer_form.number}
    first_check = now() + FIRST_CHECK
    due_at = min(terms_for(participant).locks_at or first_check, first_check)
    insert_if_absent(session, Draft, **key, due_at=due_at)
    draft = session.scalar(select(Draft).filter_by(**key).with_for_update())

    session.expire(participant, ["attempts"])
    if draft is None or answer_form.number != next_number(participant):
        raise Conflict(_("This attempt has already been submitted."))
    if reason := why_closed(participant, answer_form.arrived_at):
        raise Conflict(reason)
    if answer_form.is_behind(draft):
        raise DraftIsNewer(draft)
    return draft


def saved_texts(participant: Participant, draft: Draft | None) -> dict[str, str]:
    """What the student carries on from, by question id."""
    attempt = attempt_from_draft(participant)
    return (texts_of(attempt) if attempt else {}) | (draft.texts if draft else {})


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
        locks_at = terms_for(draft.participant).locks_at
        draft.due_at = locks_at if locks_at and locks_at > now() else None
        if draft.due_at is None and is_due_for_submission(draft, questions):
            _submit_at_lock(session, draft, questions)


def is_due_for_submission(draft: Draft, questions: list[Question]) -> bool:
    """Whether the lock date has passed, and the draft is to be submitted for the student."""
    participant = draft.participant
    locks_at = terms_for(participant).locks_at
    has_locked = locks_at is not None and locks_at <= now()
    return has_locked and not participant.quiz.finalised_at and _can_submit(draft, questions)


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
        answers = pair_with_wordings(questions, draft.texts, draft.worded_at)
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


def _can_submit(draft: Draft, questions: list[Question]) -> bool:
    answers = pair_with_wordings(questions, draft.texts, draft.worded_at)
    earlier = attempt_from_draft(draft.participant)
    return (
        draft.number == next_number(draft.participant)
        and attempts_left(draft.participant) != 0
        and any(text.strip() for _wording, text in answers)
        and not (earlier and has_same_texts(earlier, draft.texts))
    )


def _submit_at_lock(session: Session, draft: Draft, questions: list[Question]) -> None:
    """The draft stays, for the student to carry on with if they are given more time."""
    participant, submitted_at = draft.participant, _closed_at(draft)
    answers = pair_with_wordings(questions, draft.texts, draft.worded_at)
    earlier = attempt_from_draft(participant)
    if earlier and draft.saved_at <= earlier.submitted_at:
        # This text was in by the same lock, and was still waiting to be saved.
        replace_answers(session, earlier, answers, submitted_at, in_background=True)
        record(session, participant, f"Attempt {earlier.number} took the draft's last changes")
        return
    number = len(participant.attempts) + 1
    add_attempt(
        session,
        participant,
        answers,
        submission_key=uuid4().hex,
        submitted_at=submitted_at,
        in_background=True,
        from_draft=True,
    )
    proviso = ". It cannot lower the grade" if number > 1 else ""
    record(session, participant, f"Saved draft submitted as attempt {number}{proviso}")


def _closed_at(draft: Draft) -> datetime:
    """The lock date, so that a slow worker makes nobody late."""
    closed_at = min(terms_for(draft.participant).locks_at or now(), now())
    return max(closed_at, draft.saved_at)
