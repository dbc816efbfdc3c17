from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.attempts import collecting
from lti_app.closing import finalising, zeros
from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.models import Participant, Quiz
from lti_app.results.students import load_participants
from lti_app.results.waiting import what_waits
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("closing")


@blueprint.get("/quizzes/<row:quiz>/finalise")
@allow(Permission.MANAGE)
def finalise(quiz: Quiz) -> str:
    return _page(quiz)


@blueprint.post("/quizzes/<row:quiz>/finalise")
@allow(Permission.MANAGE)
def confirm(quiz: Quiz) -> ResponseReturnValue:
    leave_undone = "leave_undone" in request.form
    try:
        finalising.finalise(context.session(), context.actor(), quiz, leave_undone=leave_undone)
    except Refusal as refusal:
        context.session().rollback()
        return _page(quiz, str(refusal)), refusal.status
    context.notify("The quiz is finalised.")
    return redirect(url_for("results.overview", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/reopen")
@allow(Permission.MANAGE)
def reopen(quiz: Quiz) -> ResponseReturnValue:
    finalising.reopen(context.session(), context.actor(), quiz)
    context.notify("The quiz is reopened, and its own dates apply again.")
    return redirect(url_for("results.overview", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/finalise/drafts")
@allow(Permission.MANAGE)
def submit_drafts(quiz: Quiz) -> ResponseReturnValue:
    chosen = set(request.form.getlist("participant", type=int))
    count = collecting.submit_drafts(context.session(), context.actor(), quiz, only=chosen)
    return _done(quiz, f"Submitted {counted(count, 'draft')}.")


@blueprint.post("/quizzes/<row:quiz>/finalise/zeros")
@allow(Permission.MANAGE)
def give_zeros(quiz: Quiz) -> ResponseReturnValue:
    chosen = set(request.form.getlist("student", type=int))
    count = zeros.give_zeros(context.session(), context.actor(), quiz, chosen)
    return _done(quiz, f"Gave {counted(count, 'zero')}.")


@blueprint.post("/participants/<row:participant>/undo-zero")
@allow(Permission.MANAGE)
def undo_zero(participant: Participant) -> ResponseReturnValue:
    notice = f"{participant.student.display_name}'s zero is undone."
    if zeros.undo_zero(context.session(), context.actor(), participant):
        notice += " It stays in the gradebook until they submit, or you clear it there."
    return _done(participant.quiz, notice)


def _done(quiz: Quiz, notice: str) -> ResponseReturnValue:
    context.notify(notice)
    return redirect(url_for(".finalise", quiz=quiz), 303)


def _page(quiz: Quiz, error: str = "") -> str:
    session = context.session()
    saved = collecting.waiting_drafts(session, quiz)
    drafters = load_participants(session, [draft.participant_id for draft in saved])
    return render_template(
        "closing/finalise.html",
        quiz=quiz,
        waiting=what_waits(session, quiz),
        drafters=drafters,
        extended_until=zeros.extended_until,
        absentees=zeros.absentees(session, quiz, {each.student_id for each in drafters}),
        has_unmatched=zeros.has_unmatched(session, quiz),
        zeroed=zeros.zeroed(session, quiz),
        undone=finalising.left_undone(session, quiz),
        error=error,
    )
