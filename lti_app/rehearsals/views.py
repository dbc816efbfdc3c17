from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.models import Rehearsal
from lti_app.quizzes.settings_fields import read_tolerance
from lti_app.rehearsals import operations
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("rehearsals")


@blueprint.get("/rehearsals")
@allow(Permission.MARK)
def index() -> str:
    return render_template(
        "rehearsals/index.html",
        rehearsals=operations.rehearsals_of(context.session(), context.course()),
        max_answers=operations.MAX_ANSWERS,
        days=operations.KEPT_FOR.days,
    )


@blueprint.post("/rehearsals")
@allow(Permission.MARK)
def start() -> ResponseReturnValue:
    if not (file := request.files.get("file")) or not file.filename:
        raise Refusal("Choose a file of marked answers.")
    rehearsal = operations.start_rehearsal(
        context.session(),
        context.actor(),
        context.course(),
        file.read(MAX_FILE_BYTES + 1),
        file.filename,
        read_tolerance(request.form),
    )
    return redirect(url_for(".report", rehearsal=rehearsal), 303)


@blueprint.get("/rehearsals/<row:rehearsal>")
@allow(Permission.MARK)
def report(rehearsal: Rehearsal) -> str:
    return render_template("rehearsals/report.html", rehearsal=rehearsal)


@blueprint.post("/rehearsals/<row:rehearsal>/delete")
@allow(Permission.MARK)
def delete(rehearsal: Rehearsal) -> ResponseReturnValue:
    operations.delete_rehearsal(context.session(), context.actor(), rehearsal)
    context.notify("The rehearsal is deleted.")
    return redirect(url_for(".index"), 303)
