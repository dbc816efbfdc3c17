"""Saves and discards drafts."""

from datetime import datetime, timedelta
from uuid import uuid4

from flask_babel import _
from sqlalchemy import Connection, Row, bindparam, or_, select, update
from sqlalchemy.orm import Session

from lti_app.attempts.answer_form import (
    AnswerForm,
    load_participant,
)
from lti_app.attempts.starting import begin
from lti_app.attempts.submitting import (
    DraftIsNewer,
    saved_texts,
    texts_of,
)
from lti_app.core.clock import now
from lti_app.core.errors import Conflict
from lti_app.core.form_input import fingerprint
from lti_app.core.roles import Permission
from lti_app.db.actor import Actor
from lti_app.db.rows import get_or_create, insert_if_absent
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import closes_at, terms_for, why_closed
from lti_app.models import Draft, Launch, Membership, Participant, Quiz

# A first save holds no lock, and may miss a change of dates. A worker looks again after this long.
FIRST_CHECK = timedelta(minutes=1)

_WHOSE = (
    select(Participant.id)
    .join(Membership, Membership.person_id == Participant.student_id)
    .join(Launch, Launch.membership_id == Membership.id)
    .where(Launch.key == bindparam("launch_key"), Launch.expires_at > bindparam("now"))
    .where(Participant.quiz_id == bindparam("quiz"))
)
# Every change of dates makes a draft due. So does its close, which a save may have beaten.
_HAS_SAME_DATES = or_(
    Draft.due_at.is_(None),
    Draft.due_at > bindparam("now"),
    (Draft.due_at == Draft.closes_at) & (Draft.closes_at >= bindparam("arrived_at")),
)
_SAVE_AGAIN = (
    update(Draft)
    .where(Draft.participant_id == _WHOSE.scalar_subquery(), Draft.number == bindparam("attempt"))
    .where(Draft.admitted == bindparam("digest"), Draft.edits <= bindparam("new_edits"))
    .where(_HAS_SAME_DATES)
    .values(edits=bindparam("new_edits"), revision=Draft.revision + 1)
    .returning(Draft.revision, Draft.closes_at)
)


def save_draft(
    session: Session, actor: Actor, quiz: Quiz, answer_form: AnswerForm, credentials: str = ""
) -> Draft:
    """Keep the form's text, unless what is kept is newer. A too long answer keeps its last text.

    A whole class saves every few seconds, so this locks one draft and not the quiz. Later saves
    that bring the same `credentials` may use `save_again`.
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
    elif credentials and draft.texts == answer_form.texts:
        draft.admitted = _digest(answer_form, credentials)
        draft.closes_at = closes_at(draft.participant)
    return draft


def save_again(
    connection: Connection, launch_key: str, credentials: str, quiz_id: int, answer_form: AnswerForm
) -> Row[int, datetime | None] | None:
    """Save in one statement, if nothing but the text has changed since this form's last save.

    Returns the draft's revision and when it closes, or None if it takes `save_draft`.
    """
    if answer_form.too_long:
        return None
    values = {
        "quiz": quiz_id,
        "launch_key": launch_key,
        "attempt": answer_form.number,
        "digest": _digest(answer_form, credentials),
        "now": now(),
        "arrived_at": answer_form.arrived_at,
        "new_edits": answer_form.edits,
        "texts": answer_form.texts,
        "saved_at": answer_form.arrived_at,
    }
    return connection.execute(_SAVE_AGAIN, values).first()


def _digest(answer_form: AnswerForm, credentials: str) -> str:
    return fingerprint([credentials, answer_form.page_key, sorted(answer_form.texts)])


def may_start_from_last(participant: Participant) -> bool:
    """Not where the next attempt has other questions, or a clock."""
    return bool(participant.attempts) and not (
        participant.quiz.pools or terms_for(participant).minutes
    )


def start_from_last(session: Session, actor: Actor, quiz: Quiz) -> None:
    """Put the last attempt's answers in the draft, wherever nothing has been typed."""
    participant = load_participant(session, quiz.id, actor.person.id)
    if not may_start_from_last(participant):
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
    # A page with no Start button was opened before the quiz was given its time limit.
    begin(session, participant, answer_form.arrived_at)
    key = {"participant_id": participant.id, "number": answer_form.number}
    first_check = now() + FIRST_CHECK
    due_at = min(closes_at(participant) or first_check, first_check)
    insert_if_absent(session, Draft, **key, due_at=due_at)
    draft = session.scalar(select(Draft).filter_by(**key).with_for_update())

    # Waiting for the row may have let a submission, or a change of dates, in.
    session.expire(participant)
    session.expire(quiz, ["terms", "finalised_at", "group_terms"])
    if draft is None or answer_form.number != next_number(participant):
        raise Conflict(_("This attempt has already been submitted."))
    if reason := why_closed(participant, answer_form.arrived_at):
        raise Conflict(reason)
    if answer_form.is_behind(draft):
        raise DraftIsNewer(draft)
    draft.admitted = ""
    return draft
