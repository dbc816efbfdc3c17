"""A student starting, typing and submitting."""

import secrets
from contextlib import suppress
from datetime import datetime

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import _

from grader.types import MAX_TEXT_LENGTH
from lti_app.attempts import drafts, starting, submitting
from lti_app.attempts.answer_form import (
    AnswerForm,
    load_questions,
    read_answer_form,
)
from lti_app.attempts.draws import asked, in_draw, new_draw, options_in_order, varies
from lti_app.attempts.submitting import (
    DraftIsNewer,
    attempt_from_draft,
    current_draft,
    saved_texts,
)
from lti_app.attempts.take_page import locks_in, milliseconds_until, refused_page, take_page
from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Refusal
from lti_app.core.roles import Permission
from lti_app.db.rows import get_or_create
from lti_app.grades.numbering import next_number
from lti_app.grades.terms import (
    awaits_start,
    clock_ends_at,
    why_closed,
)
from lti_app.models import Draft, Participant, Quiz, Terms
from lti_app.web import context
from lti_app.web.access import LAUNCH_LIFETIME, allow, launch_blueprint, request_token
from lti_app.web.arrival import arrival_time

blueprint = launch_blueprint("attempts")
blueprint.add_app_template_global(options_in_order)


@blueprint.get("/quizzes/<row:quiz>/take")
@allow(Permission.TAKE)
def take(quiz: Quiz) -> ResponseReturnValue:
    participant = _participant(quiz)
    starting.collect_if_timed_out(context.session(), participant)
    has_more = awaits_start(participant) and "ended" not in request.args
    if participant.attempts and why_closed(participant) and not has_more:
        return redirect(url_for("reports.show", attempt=participant.attempts[-1]))
    draft = current_draft(context.session(), participant)
    answer_form = AnswerForm(
        number=next_number(participant),
        texts=saved_texts(participant, draft),
        worded_at=_worded_at(participant, draft),
        revision=draft.revision if draft else 0,
        page_key=secrets.token_urlsafe(12),
        edits=0,
        arrived_at=now(),
    )
    return take_page(
        participant,
        answer_form,
        saved_by=draft.page_key if draft else "",
        is_saved=bool(draft and draft.texts),
        discarded_by=request.args.get("discarded", ""),
    )


@blueprint.post("/quizzes/<row:quiz>/start")
@allow(Permission.TAKE)
def start(quiz: Quiz) -> ResponseReturnValue:
    starting.start(context.session(), context.actor(), quiz, request.form.get("number", 0, int))
    return redirect(url_for(".take", quiz=quiz), 303)


@blueprint.get("/quizzes/<row:quiz>/clock")
@allow(Permission.TAKE)
def clock(quiz: Quiz) -> dict[str, int | None]:
    participant = _participant(quiz)
    is_in_hand = request.args.get("number", type=int) == next_number(participant)
    return {"locks_in": locks_in(participant) if is_in_hand else 0}


@blueprint.post("/quizzes/<row:quiz>/take")
@allow(Permission.TAKE)
def submit(quiz: Quiz) -> ResponseReturnValue:
    answer_form = _posted_form()
    try:
        attempt = submitting.submit(
            context.session(),
            context.actor(),
            quiz,
            answer_form,
            allow_blanks="blanks" in request.form,
        )
    except Refusal as refusal:
        context.session().rollback()
        kept_draft = _keep_as_draft(quiz, answer_form)
        return refused_page(_participant(quiz), answer_form, refusal, kept_draft), refusal.status
    kept = {str(answer.question_id) for answer in attempt.answers}
    if any(text.strip() for key, text in answer_form.texts.items() if key not in kept):
        context.notify(_("Submitted, without a question that your teacher has just removed."))
    return redirect(url_for("reports.show", attempt=attempt), 303)


@blueprint.before_request
def save_draft_again() -> ResponseReturnValue | None:
    """A whole class saves every few seconds, so one statement does it if it can."""
    if request.endpoint != "attempts.save_draft":
        return None
    route = request.view_args or {}
    key, quiz_id = route["launch_key"], int(route["quiz"])
    answer_form = read_answer_form(request.form, now(), arrival_time())
    saved = drafts.save_again(context.autocommit(), key, _credentials(), quiz_id, answer_form)
    context.session().close()
    if saved is None:
        return None
    left = milliseconds_until(saved.closes_at)
    return {"revision": saved.revision, "too_long": [], "locks_in": left}


@blueprint.post("/quizzes/<row:quiz>/draft")
@allow(Permission.TAKE)
def save_draft(quiz: Quiz) -> ResponseReturnValue:
    session, actor, answer_form = context.session(), context.actor(), _posted_form()
    try:
        draft = drafts.save_draft(session, actor, quiz, answer_form, _credentials())
    except DraftIsNewer as newer:
        return {"error": str(newer), "texts": newer.texts, "revision": newer.revision}, newer.status
    return {
        "revision": draft.revision,
        "too_long": answer_form.too_long,
        "locks_in": locks_in(draft.participant),
        "is_timed": clock_ends_at(draft.participant) is not None,
    }


@blueprint.post("/quizzes/<row:quiz>/discard")
@allow(Permission.TAKE)
def discard_draft(quiz: Quiz) -> ResponseReturnValue:
    answer_form = _posted_form()
    try:
        drafts.discard_draft(context.session(), context.actor(), quiz, answer_form)
    except Refusal as refusal:
        context.session().rollback()
        page = refused_page(_participant(quiz), answer_form, refusal, was_discarding=True)
        return page, refusal.status
    if made := attempt_from_draft(_participant(quiz)):
        context.notify(
            _("Your changes are discarded. Attempt %(number)s stays as it is.", number=made.number)
        )
    else:
        context.notify(_("Your draft is discarded, and will not be submitted."))
    return redirect(url_for(".take", quiz=quiz, discarded=answer_form.page_key), 303)


@blueprint.post("/quizzes/<row:quiz>/start-from-last")
@allow(Permission.TAKE)
def start_from_last(quiz: Quiz) -> ResponseReturnValue:
    drafts.start_from_last(context.session(), context.actor(), quiz)
    return redirect(url_for(".take", quiz=quiz), 303)


@blueprint.get("/quizzes/<row:quiz>/preview")
@allow(Permission.BROWSE)
def preview(quiz: Quiz) -> str:
    terms = Terms(attempts=quiz.lms_terms.attempts).over(quiz.terms)
    questions = load_questions(context.session(), quiz)
    draw = new_draw(quiz) if varies(quiz) else None
    return render_template(
        "attempts/preview.html",
        quiz=quiz,
        draw=draw,
        questions=asked(in_draw(questions, draw)),
        terms=terms,
        left=terms.attempts,
        limit=MAX_TEXT_LENGTH,
    )


def _participant(quiz: Quiz) -> Participant:
    student_id = context.actor().person.id
    return get_or_create(context.session(), Participant, quiz_id=quiz.id, student_id=student_id)


def _credentials() -> str:
    """What a draft's later saves must repeat, as they neither check nor store it."""
    return f"{request_token()} {request.form.get('worded_at')}"


def _posted_form() -> AnswerForm:
    launched_at = context.launch().expires_at - LAUNCH_LIFETIME
    return read_answer_form(request.form, launched_at, arrival_time())


def _worded_at(participant: Participant, draft: Draft | None) -> datetime:
    """The questions stood as at this time when the student's saved text was typed."""
    if draft and draft.texts:
        return draft.worded_at
    if made := attempt_from_draft(participant):
        return max(answer.wording.created_at for answer in made.answers)
    return now()


def _keep_as_draft(quiz: Quiz, answer_form: AnswerForm) -> Draft | None:
    """The quiz may lock before a refused submission can be sent again, or has locked already."""
    session = context.session()
    with suppress(Conflict):
        draft = drafts.save_draft(session, context.actor(), quiz, answer_form)
        session.commit()
        return draft
    session.rollback()
    return None
