"""The part of a student's page under each answer box, where a quiz lets answers be checked."""

from flask import get_template_attribute, request
from flask_babel import _

from lti_app.attempts.answer_form import load_participant
from lti_app.attempts.tries import report_on_tries, start_try
from lti_app.core.errors import Conflict
from lti_app.core.form_input import as_typed
from lti_app.core.roles import Permission
from lti_app.grades.terms import why_closed
from lti_app.models import Question
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("tries")


@blueprint.route("/questions/<row:question>/tries", methods=["GET", "POST"])
@allow(Permission.TAKE)
def tries(question: Question) -> dict[str, object]:
    session = context.session()
    participant = load_participant(session, question.quiz_id, context.actor().person.id)
    if request.method == "POST":
        text, number = as_typed(request.form.get("text", "")), request.form.get("number", 0, int)
        start_try(session, participant, question, text, number)
    if reason := why_closed(participant):
        raise Conflict(reason)
    if (report := report_on_tries(session, participant).get(question.id)) is None:
        raise Conflict(_("You have no checks left for this question."))
    return {
        "result": get_template_attribute("attempts/tries.html", "result")(report),
        "left": get_template_attribute("attempts/tries.html", "left")(report),
        "is_waiting": bool(report.number and not report.feedback),
    }
