"""A student's page of marks and feedback."""

from dataclasses import replace

from flask import render_template, request

from lti_app.attempts.answer_form import load_questions
from lti_app.attempts.news import note_shown
from lti_app.attempts.polling import plan_probing, progress_digest
from lti_app.attempts.report import SLOW_AFTER, AttemptReport, Gradebook, report_on
from lti_app.attempts.standing import appeals_of, is_answering, standing_of, storage_key
from lti_app.attempts.submitting import saved_texts, texts_of
from lti_app.core.clock import now
from lti_app.core.roles import Permission
from lti_app.grades.numbering import next_number
from lti_app.grades.scheduling import WaitEstimate, estimate_wait
from lti_app.models import Attempt
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("reports")


@blueprint.get("/attempts/<row:attempt>")
@allow(Permission.TAKE)
def show(attempt: Attempt) -> str:
    session, participant = context.session(), attempt.participant
    is_poll = "X-Live-Part" in request.headers
    # First, so that whatever happens while the page is made is news to the next poll.
    digest = progress_digest(session.connection(), attempt.id)
    load_questions(session, participant.quiz)
    report = report_on(session, attempt)
    appeals = appeals_of(session, participant)
    own_appeals = (each for answer in attempt.answers for each in appeals.get(answer.id, ()))
    has_open_appeal = any(not each.replied_at for each in own_appeals)
    probing, poll_seconds = None, _idle_poll_seconds(report, has_open_appeal)
    if report.is_marking or report.gradebook is Gradebook.ON_ITS_WAY:
        wait = estimate_wait(session, attempt) if report.is_marking else WaitEstimate()
        is_slow = report.is_slow or wait.in_turn > SLOW_AFTER.total_seconds()
        probing = plan_probing(now() - attempt.submitted_at, wait, is_slow=is_slow)
        report, poll_seconds = replace(report, is_slow=is_slow), probing.first
    page = render_template(
        "attempts/show.html",
        attempt=attempt,
        report=report,
        appeals=appeals,
        submitted=texts_of(attempt),
        poll_seconds=poll_seconds,
        probing=probing,
        digest=digest,
        is_answering=not is_poll and is_answering(session, participant),
        storage_key=storage_key(participant, min(attempt.number, next_number(participant))),
        next_storage_key=storage_key(participant, next_number(participant)),
        saved_texts=saved_texts(participant, None),
        **standing_of(participant, appeals),
    )
    if not report.is_marking:
        note_shown(attempt, appeals, is_poll=is_poll)
    return page


def _idle_poll_seconds(report: AttemptReport, has_open_appeal: bool) -> float | None:
    """While no worker is about to change the page."""
    if report.gradebook is Gradebook.DELAYED:
        return 15
    if report.is_held or report.waits_for_teacher or has_open_appeal:
        return 60
    return None
