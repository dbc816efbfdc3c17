from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import _

from lti_app.appeals import operations
from lti_app.core.errors import Refusal
from lti_app.core.form_input import as_typed, read_share
from lti_app.core.roles import Permission
from lti_app.models import Answer, Appeal, Quiz
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint
from lti_app.web.paging import requested_page

blueprint = launch_blueprint("appeals")

PAGE_SIZE = 25


@blueprint.get("/answers/<row:answer>/appeal")
@allow(Permission.TAKE)
def new(answer: Answer) -> str:
    operations.check_appealable(answer)
    return render_template("appeals/new.html", answer=answer)


@blueprint.post("/answers/<row:answer>/appeal")
@allow(Permission.TAKE)
def create(answer: Answer) -> ResponseReturnValue:
    message = as_typed(request.form.get("message", ""))
    try:
        operations.open_appeal(context.session(), context.actor(), answer, message)
    except Refusal as refusal:
        context.session().rollback()
        page = render_template("appeals/new.html", answer=answer, message=message, error=refusal)
        return page, refusal.status
    context.notify(_("Your request is sent. The reply will appear under your answer."))
    return redirect(url_for("reports.show", attempt=answer.attempt_id), 303)


@blueprint.get("/quizzes/<row:quiz>/appeals")
@allow(Permission.MARK)
def index(quiz: Quiz) -> str:
    session, replied = context.session(), "replied" in request.args
    count = operations.count_appeals(session, quiz, replied=replied, reach=context.actor().reach)
    listed = requested_page(range(count), PAGE_SIZE)
    appeals = operations.list_appeals(
        session, quiz, listed.rows, replied=replied, reach=context.actor().reach
    )
    return _queue(quiz, list(appeals), replied=replied, listed=listed)


@blueprint.post("/appeals/<row:appeal>/reply")
@allow(Permission.MARK)
def reply(appeal: Appeal) -> ResponseReturnValue:
    question = appeal.answer.question
    text, points = as_typed(request.form.get("reply", "")), request.form.get("points", "").strip()
    seen_points = request.form.get("seen_points", type=float)
    try:
        operations.reply_to(
            context.session(),
            context.actor(),
            appeal,
            text,
            seen_mark_id=request.form.get("seen_mark", type=int),
            share=read_share(points, question.points, seen_points) if points else None,
        )
    except Refusal as refusal:
        context.session().rollback()
        page = _queue(question.quiz, [appeal], error=refusal, typed_reply=text, typed_points=points)
        return page, refusal.status
    context.notify("Your reply is sent, with the new mark." if points else "Your reply is sent.")
    return redirect(url_for(".index", quiz=question.quiz_id), 303)


def _queue(quiz: Quiz, appeals: list[Appeal], **details: Any) -> str:
    session = context.session()
    return render_template(
        "appeals/index.html",
        quiz=quiz,
        appeals=appeals,
        threads=operations.appeals_on(session, [appeal.answer for appeal in appeals]),
        open_count=operations.count_appeals(
            session, quiz, replied=False, reach=context.actor().reach
        ),
        tab="appeals.index",
        **details,
    )
