from flask import redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from grader.difficulty.types import METRICS, CheckReport
from lti_app.core.roles import Permission
from lti_app.insight.measures import MIN_TO_CORRELATE, measures_of
from lti_app.models import Question
from lti_app.question_check.operations import report_on, request_check
from lti_app.quizzes.operations import may_change
from lti_app.quizzes.values import CHECKED_KINDS
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("question_check")

_NOT_CHECKED = CheckReport(
    message="The check does not apply to choices, exact wording, formulas or code. "
    "Use “Try an answer” in the editor instead."
)


@blueprint.get("/questions/<row:question>/check")
@allow(Permission.WRITE)
def question(question: Question) -> str:
    session, actor = context.session(), context.actor()
    is_checked = question.wording.kind in CHECKED_KINDS
    report = report_on(session, actor, question) if is_checked else _NOT_CHECKED
    shows_class = report and actor.may(Permission.MARK)
    return render_template(
        "question_check/question.html",
        quiz=question.quiz,
        question=question,
        report=report,
        is_checked=is_checked,
        metric_names=METRICS,
        measures=measures_of(session, question.quiz)[question.id] if shows_class else None,
        min_to_correlate=MIN_TO_CORRELATE,
        may_change=may_change(session, actor, question.quiz),
    )


@blueprint.post("/questions/<row:question>/check")
@allow(Permission.WRITE)
def again(question: Question) -> ResponseReturnValue:
    request_check(context.session(), context.actor(), question)
    return redirect(url_for(".question", question=question), 303)
