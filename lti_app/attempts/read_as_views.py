"""Tells someone who is typing a number or a formula how it will be read."""

from flask import request
from flask_babel import _
from sqlalchemy import select

from grader.kinds.description import read_as
from lti_app.core.errors import Conflict
from lti_app.core.form_input import as_typed
from lti_app.core.roles import Permission
from lti_app.feedback.remarks import plainly
from lti_app.grades.terms import why_closed
from lti_app.models import Participant, Question
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("reading")

# A whole class may be typing, and longer working takes too long to read at every pause.
MAX_LENGTH = 500


@blueprint.post("/questions/<row:question>/reading")
@allow(Permission.TAKE)
def take(question: Question) -> dict[str, str]:
    key = {"quiz_id": question.quiz_id, "student_id": context.actor().person.id}
    participant = context.session().scalar(select(Participant).filter_by(**key))
    if participant is None or why_closed(participant):
        raise Conflict(_("This quiz is not open."))
    return _reading(question)


@blueprint.post("/questions/<row:question>/preview-reading")
@allow(Permission.BROWSE)
def preview(question: Question) -> dict[str, str]:
    return _reading(question)


def _reading(question: Question) -> dict[str, str]:
    wording, text = question.wording, as_typed(request.form.get("text", ""))
    if len(text) > MAX_LENGTH:
        return {
            "reading": _("This is too long to read as you type. It will be marked all the same.")
        }
    reading = read_as(wording.kind_settings, wording.prompt, wording.references, text)
    return {"reading": plainly(reading) if reading else ""}
