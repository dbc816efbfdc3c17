import secrets
from dataclasses import replace
from datetime import datetime
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.types import MAX_TEXT_LENGTH
from lti_app.appeals.operations import appeals_on
from lti_app.attempts import drafts, submitting
from lti_app.attempts.report import SLOW_AFTER, Gradebook, Report, note_seen, report_on, seen_total
from lti_app.attempts.sheet import Sheet, asked, load_questions, read_sheet
from lti_app.attempts.submitting import DraftIsNewer, HasBlanks, current_draft, next_number
from lti_app.clock import now
from lti_app.database import get_or_create
from lti_app.errors import Refusal
from lti_app.grades.grading import seconds_in_line
from lti_app.grades.totals import counting_attempt
from lti_app.models import Attempt, Participant, Question, Quiz
from lti_app.quizzes.terms import attempts_left, is_late, terms_for, why_closed
from lti_app.roles import Permission
from lti_app.tokens import hash_token
from lti_app.web import context
from lti_app.web.access import LAUNCH_LIFETIME, allow, launch_blueprint

blueprint = launch_blueprint("attempts")


@blueprint.get("/quizzes/<row:quiz>/take")
@allow(Permission.TAKE)
def take(quiz: Quiz) -> ResponseReturnValue:
    participant = _participant(quiz)
    if participant.attempts and why_closed(participant):
        return redirect(url_for(".show", attempt=participant.attempts[-1]))
    draft = current_draft(context.session(), participant)
    sheet = Sheet(
        number=next_number(participant),
        texts=draft.texts if draft else {},
        worded_at=now(),
        revision=draft.revision if draft else 0,
        page_key=secrets.token_urlsafe(12),
        edits=0,
    )
    return _take_page(participant, sheet, saved_by=draft.page_key if draft else "")


@blueprint.post("/quizzes/<row:quiz>/take")
@allow(Permission.TAKE)
def submit(quiz: Quiz) -> ResponseReturnValue:
    sheet = _posted_sheet()
    try:
        attempt = submitting.submit(
            context.session(), context.actor(), quiz, sheet, allow_blanks="blanks" in request.form
        )
    except Refusal as refusal:
        context.session().rollback()
        return _refused_page(quiz, sheet, refusal), refusal.status
    kept = {str(answer.question_id) for answer in attempt.answers}
    if any(text.strip() for key, text in sheet.texts.items() if key not in kept):
        context.notify("Submitted, without a question that your teacher has just removed.")
    return redirect(url_for(".show", attempt=attempt), 303)


@blueprint.post("/quizzes/<row:quiz>/draft")
@allow(Permission.TAKE)
def save_draft(quiz: Quiz) -> ResponseReturnValue:
    sheet = _posted_sheet()
    try:
        draft = drafts.save_draft(context.session(), context.actor(), quiz, sheet)
    except DraftIsNewer as newer:
        return {"error": str(newer), "texts": newer.texts, "revision": newer.revision}, newer.status
    return {"revision": draft.revision, "too_long": sheet.too_long}


@blueprint.get("/attempts/<row:attempt>")
@allow(Permission.TAKE)
def show(attempt: Attempt) -> str:
    session, participant = context.session(), attempt.participant
    load_questions(session, participant.quiz)
    report = report_on(session, attempt)
    appeals = appeals_on(session, attempt.answers)
    has_open_appeal = any(not each.replied_at for some in appeals.values() for each in some)
    poll_seconds = _poll_seconds(attempt, report, has_open_appeal)
    if report.is_marking and (poll_seconds or 0) > SLOW_AFTER.total_seconds():
        report = replace(report, is_slow=True)
    return render_template(
        "attempts/show.html",
        attempt=attempt,
        report=report,
        appeals=appeals,
        submitted={answer.question_id: answer.text for answer in attempt.answers},
        poll_seconds=poll_seconds,
        storage_key=_storage_key(participant, attempt.number),
        next_storage_key=_storage_key(participant, next_number(participant)),
        **_standing(participant),
    )


@blueprint.get("/quizzes/<row:quiz>/preview")
@allow(Permission.BROWSE)
def preview(quiz: Quiz) -> str:
    terms = quiz.lms_terms.over(quiz.terms)
    return render_template(
        "attempts/preview.html",
        quiz=quiz,
        questions=asked(load_questions(context.session(), quiz)),
        terms=terms,
        left=terms.attempts,
        limit=MAX_TEXT_LENGTH,
    )


def _participant(quiz: Quiz) -> Participant:
    student_id = context.actor().person.id
    return get_or_create(context.session(), Participant, quiz_id=quiz.id, student_id=student_id)


def _posted_sheet() -> Sheet:
    return read_sheet(request.form, launched_at=context.launch().expires_at - LAUNCH_LIFETIME)


def _refused_page(quiz: Quiz, sheet: Sheet, refusal: Refusal) -> str:
    """The same answers again, ready to be sent as the next attempt."""
    participant = _participant(quiz)
    is_spent = sheet.number != next_number(participant)
    if is_spent:
        sheet = replace(sheet, number=next_number(participant), revision=0)
    other_texts = None
    if isinstance(refusal, DraftIsNewer):
        sheet, other_texts = replace(sheet, revision=refusal.revision), refusal.texts
    return _take_page(
        participant,
        sheet,
        refusal=str(refusal),
        has_blanks=isinstance(refusal, HasBlanks),
        other_texts=other_texts,
        is_spent=is_spent,
    )


def _take_page(participant: Participant, sheet: Sheet, **details: Any) -> str:
    note_seen(context.session(), participant)
    questions = asked(load_questions(context.session(), participant.quiz))
    standing = _standing(participant)
    if not standing["closed"]:
        sheet = replace(sheet, worded_at=_last_edit(questions))
    return render_template(
        "attempts/take.html",
        questions=questions,
        sheet=sheet,
        storage_key=_storage_key(participant, sheet.number),
        limit=MAX_TEXT_LENGTH,
        **standing,
        **details,
    )


def _last_edit(questions: list[Question]) -> datetime:
    return max(question.wording.created_at for question in questions)


def _standing(participant: Participant) -> dict[str, Any]:
    """Where the student stands in the quiz, for the top and the foot of their pages."""
    return {
        "quiz": participant.quiz,
        "terms": terms_for(participant),
        "left": attempts_left(participant),
        "closed": why_closed(participant),
        "past": [(each, seen_total(each), is_late(each)) for each in participant.attempts],
        "counting": counting_attempt(participant),
        "now": now(),
    }


def _storage_key(participant: Participant, number: int) -> str:
    """Names one student's draft in a browser that others may use too."""
    return "draft:" + hash_token(f"{participant.quiz.key}:{context.actor().person.lms_id}:{number}")


def _poll_seconds(attempt: Attempt, report: Report, has_open_appeal: bool) -> float | None:
    if report.is_marking or report.gradebook is Gradebook.ON_ITS_WAY:
        # The longer the wait, the busier the server, and the less often a class should ask.
        waited = (now() - attempt.submitted_at).total_seconds()
        in_line = seconds_in_line(context.session(), attempt) if report.is_marking else 0
        return max(0.4, min(waited / 4, 10), in_line)
    if report.gradebook is Gradebook.DELAYED:
        return 15
    if report.is_held or report.waits_for_teacher or has_open_appeal:
        return 60
    return None
