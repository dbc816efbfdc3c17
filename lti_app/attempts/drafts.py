"""Saves drafts, and submits those that are left when a quiz closes."""

from collections.abc import Collection, Sequence
from datetime import timedelta

from sqlalchemy import Select, select
from sqlalchemy.orm import Session, selectinload

from lti_app.actor import Actor
from lti_app.attempts.sheet import Sheet, load_questions, pair_with_wordings
from lti_app.attempts.submitting import DraftIsNewer, next_number, store
from lti_app.clock import now
from lti_app.database import Database, get_or_create, insert_if_absent, lock_quiz
from lti_app.errors import Conflict
from lti_app.grades.history import record
from lti_app.models import Draft, Participant, Question, Quiz
from lti_app.quizzes.terms import attempts_left, terms_for, why_closed
from lti_app.roles import Permission

BATCH_SIZE = 25
# A first save holds no lock, and may miss a change of dates. A worker looks again after this long.
FIRST_CHECK = timedelta(minutes=1)


def save_draft(session: Session, actor: Actor, quiz: Quiz, sheet: Sheet) -> Draft:
    """Keep the sheet's text, unless what is kept is newer. A too long answer keeps its last text.

    A whole class saves every few seconds, so this locks one draft and not the quiz.
    """
    actor.require(Permission.TAKE)
    participant = get_or_create(session, Participant, quiz_id=quiz.id, student_id=actor.person.id)
    question_ids = [str(question.id) for question in quiz.questions]
    key = {"participant_id": participant.id, "number": sheet.number}
    first_check = now() + FIRST_CHECK
    due_at = min(terms_for(participant).locks_at or first_check, first_check)
    insert_if_absent(session, Draft, **key, due_at=due_at)
    draft = session.scalar(select(Draft).filter_by(**key).with_for_update())

    session.expire(participant, ["attempts"])
    if draft is None or sheet.number != next_number(participant):
        raise Conflict("This attempt has already been submitted.")
    if reason := why_closed(participant):
        raise Conflict(reason)
    if sheet.is_behind(draft):
        raise DraftIsNewer(draft)
    if sheet.page_key == draft.page_key and sheet.edits <= draft.edits:
        return draft  # A later save from the same page has overtaken this one.

    texts = draft.texts | {k: text for k, text in sheet.texts.items() if k not in sheet.too_long}
    draft.texts = {k: texts[k] for k in question_ids if k in texts}
    draft.worded_at, draft.saved_at = min(sheet.worded_at, now()), now()
    draft.page_key, draft.edits = sheet.page_key, sheet.edits
    draft.revision += 1
    return draft


def submit_due_drafts(database: Database) -> bool:
    """Submit, or put off, the next few drafts that are due. Returns whether there were any."""
    with database.begin() as session:
        is_due = Draft.due_at <= now()
        first = select(Quiz).join(Participant).join(Draft).where(is_due).order_by(Draft.due_at)
        quiz = session.scalar(first.limit(1))
        if quiz is None:
            return False
        lock_quiz(session, quiz.id)
        questions = load_questions(session, quiz)
        due = _drafts_of(quiz).where(is_due).limit(BATCH_SIZE).with_for_update(of=Draft)
        for draft in session.scalars(due).all():
            locks_at = terms_for(draft.participant).locks_at
            if locks_at and locks_at > now():
                draft.due_at = locks_at
            elif locks_at and not quiz.finalised_at and _can_submit(draft, questions):
                _submit(session, draft, questions)
            else:
                draft.due_at = None
    return True


def waiting_drafts(session: Session, quiz: Quiz) -> Sequence[Draft]:
    """The drafts that `submit_drafts` would submit."""
    questions = load_questions(session, quiz)
    return [draft for draft in session.scalars(_drafts_of(quiz)) if _can_submit(draft, questions)]


def submit_drafts(
    session: Session, actor: Actor, quiz: Quiz, only: Collection[int] | None = None
) -> int:
    """Submit each draft that has text and an attempt left, whatever the date. Returns how many.

    `only` limits it to the participants with these ids.
    """
    actor.require(Permission.MANAGE)
    lock_quiz(session, quiz.id)
    questions = load_questions(session, quiz)
    drafts = session.scalars(_drafts_of(quiz).with_for_update(of=Draft)).all()
    chosen = [draft for draft in drafts if only is None or draft.participant_id in only]
    waiting = [draft for draft in chosen if _can_submit(draft, questions)]
    for draft in waiting:
        _submit(session, draft, questions, actor)
    return len(waiting)


def _drafts_of(quiz: Quiz) -> Select[Draft]:
    return (
        select(Draft)
        .join(Draft.participant)
        .where(Participant.quiz_id == quiz.id)
        .options(selectinload(Draft.participant).selectinload(Participant.attempts))
        .order_by(Draft.id)
    )


def _can_submit(draft: Draft, questions: list[Question]) -> bool:
    answers = pair_with_wordings(questions, draft.texts, draft.worded_at)
    return (
        draft.number == next_number(draft.participant)
        and attempts_left(draft.participant) != 0
        and any(text.strip() for _, text in answers)
    )


def _submit(
    session: Session, draft: Draft, questions: list[Question], actor: Actor | None = None
) -> None:
    participant = draft.participant
    # Dated at the lock, so that a slow worker makes nobody late.
    closed_at = min(terms_for(participant).locks_at or now(), now())
    answers = pair_with_wordings(questions, draft.texts, draft.worded_at)
    attempt = store(
        session, participant, answers, max(closed_at, draft.saved_at), in_background=True
    )
    record(session, participant, f"Saved draft submitted as attempt {attempt.number}", actor)
