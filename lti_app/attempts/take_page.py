"""The page on which a student answers, fresh or with a refusal on it."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from flask import render_template
from flask_babel import _

from grader.types import MAX_TEXT_LENGTH
from lti_app.attempts import starting
from lti_app.attempts.answer_form import (
    AnswerForm,
    load_questions,
    reworded,
    reworded_at,
)
from lti_app.attempts.collecting import is_due_for_submission
from lti_app.attempts.draws import asked, in_draw
from lti_app.attempts.report import (
    note_seen,
)
from lti_app.attempts.standing import appeals_of, standing_of, storage_key
from lti_app.attempts.submitting import (
    DraftIsNewer,
    HasBlanks,
    TooLong,
    attempt_from_draft,
    current_draft,
    submitted_as,
    texts_of,
)
from lti_app.attempts.tries import report_on_tries
from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import (
    awaits_start,
    clock_ends_at,
    closes_at,
    is_out_of_time,
    terms_for,
    time_left,
    why_closed,
)
from lti_app.models import Attempt, Draft, Participant, Question
from lti_app.second_reader.switch import tell_student
from lti_app.web import context

# What the student does on the page to end a refusal's cause. drafts.js then takes it down.
_REMEDIES = {HasBlanks: "answering", TooLong: "shortening", DraftIsNewer: "choosing"}


@dataclass(frozen=True)
class HandedIn:
    """What was submitted in place of the text on a student's page."""

    texts: dict[str, str]
    # None while the draft waits for a worker.
    attempt: Attempt | None


def refused_page(
    participant: Participant,
    answer_form: AnswerForm,
    refusal: Refusal,
    kept: Draft | None = None,
    **details: Any,
) -> str:
    """The same answers again, ready to be sent as the next attempt."""
    spent_on = submitted_as(participant, answer_form) if answer_form.number else None
    if answer_form.number != next_number(participant):
        answer_form = replace(answer_form, number=next_number(participant), revision=0)
    other_texts = None
    if isinstance(refusal, DraftIsNewer):
        answer_form, other_texts = replace(answer_form, revision=refusal.revision), refusal.texts
    elif kept:
        answer_form = replace(answer_form, revision=kept.revision)
    return take_page(
        participant,
        answer_form,
        spent_on,
        refusal=str(refusal),
        remedy=_REMEDIES.get(type(refusal), ""),
        other_texts=other_texts,
        is_saved=bool(kept) and not answer_form.too_long,
        **details,
    )


def take_page(
    participant: Participant,
    answer_form: AnswerForm,
    spent_on: Attempt | None = None,
    **details: Any,
) -> str:
    session = context.session()
    must_start = awaits_start(participant)
    if not must_start:
        starting.begin(session, participant, now())
        session.commit()  # A refusal's page commits nothing, and its draw must stand too.
    note_seen(session, participant)
    every_question = load_questions(session, participant.quiz)
    questions = asked(in_draw(every_question, participant.draw))
    standing = standing_of(participant, appeals_of(session, participant))
    if must_start:
        standing["closed"] = standing["closed"] or _("Press Start to begin an attempt.")
        details |= _start_details(participant)
    earlier_wordings = reworded(questions, answer_form.texts, answer_form.worded_at)
    if must_start or not standing["closed"]:
        tell_student(participant, context.settings())
    if not standing["closed"]:
        answer_form = replace(answer_form, worded_at=_last_edit(questions))
    return render_template(
        "attempts/take.html",
        questions=questions,
        draw=participant.draw,
        is_timed=clock_ends_at(participant) is not None,
        answer_form=answer_form,
        earlier_wordings=earlier_wordings,
        reworded_at=reworded_at,
        tries=report_on_tries(session, participant),
        is_spent=spent_on is not None,
        locks_in=locks_in(participant),
        carried_on=attempt_from_draft(participant),
        handed_in=_handed_in(participant, spent_on, every_question),
        storage_key=storage_key(participant, answer_form.number),
        limit=MAX_TEXT_LENGTH,
        **standing,
        **details,
    )


def _start_details(participant: Participant) -> dict[str, Any]:
    terms, is_new = terms_for(participant), is_out_of_time(participant)
    allowed = timedelta(minutes=terms.minutes or 0) if is_new else time_left(participant)
    return {
        "start_number": starting.number_to_start(participant),
        "start_minutes": round(allowed.total_seconds() / 60, 1),
        "is_restart": participant.stopped_at is not None and not is_new,
        "is_cut_short": terms.locks_at is not None and now() + allowed > terms.locks_at,
    }


def _handed_in(
    participant: Participant, spent_on: Attempt | None, questions: list[Question]
) -> HandedIn | None:
    if spent_on:
        return HandedIn(texts_of(spent_on), spent_on)
    if not why_closed(participant):
        return None
    draft = current_draft(context.session(), participant)
    if draft and is_due_for_submission(draft, questions):
        return HandedIn(draft.texts, None)
    made = attempt_from_draft(participant)
    return HandedIn(texts_of(made), made) if made else None


def locks_in(participant: Participant) -> int | None:
    return milliseconds_until(closes_at(participant))


def milliseconds_until(time: datetime | None) -> int | None:
    """Milliseconds, and not a date, as the browser's clock may be wrong."""
    return round((time - now()).total_seconds() * 1000) if time else None


def _last_edit(questions: list[Question]) -> datetime:
    return max((question.wording.created_at for question in questions), default=now())
