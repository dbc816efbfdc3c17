from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.deliveries import operations
from lti_app.deliveries.columns import column_maximum, in_column
from lti_app.grades.settling import deliveries_of
from lti_app.lti import names
from lti_app.models import Delivery, DeliveryState, Quiz
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("deliveries")
blueprint.add_app_template_global(column_maximum)
blueprint.add_app_template_global(in_column)


@blueprint.get("/quizzes/<row:quiz>/gradebook")
@allow(Permission.MARK)
def index(quiz: Quiz) -> str:
    by_state: dict[str, list[Delivery]] = {state.value: [] for state in DeliveryState}
    for delivery in deliveries_of(
        context.session(), quiz, *DeliveryState, reach=context.actor().reach
    ):
        by_state[delivery.state].append(delivery)
    return render_template(
        "deliveries/index.html",
        quiz=quiz,
        can_read=names.RESULT_SCOPE in quiz.course.scopes,
        **by_state,
    )


@blueprint.post("/quizzes/<row:quiz>/gradebook/resend")
@allow(Permission.MANAGE)
def resend_all(quiz: Quiz) -> ResponseReturnValue:
    count = operations.resend(context.session(), context.actor(), quiz)
    return _done(quiz, f"Sending {counted(count, 'score')} again.")


@blueprint.post("/quizzes/<row:quiz>/gradebook/column")
@allow(Permission.MANAGE)
def add_column(quiz: Quiz) -> ResponseReturnValue:
    operations.add_column(context.session(), context.actor(), quiz)
    return _done(quiz, "The column will be added with the first score.")


@blueprint.post("/quizzes/<row:quiz>/gradebook/check")
@allow(Permission.MARK)
def check(quiz: Quiz) -> ResponseReturnValue:
    operations.check_gradebook(context.session(), context.actor(), quiz)
    return redirect(url_for(".index", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/gradebook/move")
@allow(Permission.MANAGE)
def move(quiz: Quiz) -> ResponseReturnValue:
    operations.use_activitys_column(context.session(), context.actor(), quiz)
    return _done(quiz, "Scores go to the activity's column. Delete the earlier one in the LMS.")


@blueprint.post("/deliveries/<row:delivery>/dismiss")
@allow(Permission.MANAGE)
def dismiss(delivery: Delivery) -> ResponseReturnValue:
    operations.dismiss_stray_score(context.session(), context.actor(), delivery)
    return _done(delivery.participant.quiz, "It is off the list. The gradebook was not changed.")


@blueprint.post("/deliveries/<row:delivery>/resend")
@allow(Permission.MANAGE)
def resend(delivery: Delivery) -> ResponseReturnValue:
    quiz = delivery.participant.quiz
    count = operations.resend(context.session(), context.actor(), quiz, only=delivery)
    return _done(quiz, "Sending the score again." if count else "That score is no longer waiting.")


@blueprint.post("/deliveries/<row:delivery>/keep")
@allow(Permission.MANAGE)
def keep(delivery: Delivery) -> ResponseReturnValue:
    seen = request.form.get("seen", type=int)
    operations.keep_lms_score(context.session(), context.actor(), delivery, seen)
    return _done(delivery.participant.quiz, "The gradebook keeps its grade.")


@blueprint.post("/deliveries/<row:delivery>/replace")
@allow(Permission.MANAGE)
def replace(delivery: Delivery) -> ResponseReturnValue:
    seen = request.form.get("seen", type=int)
    operations.replace_lms_score(context.session(), context.actor(), delivery, seen)
    return _done(delivery.participant.quiz, "Shortmark's score is on its way.")


def _done(quiz: Quiz, notice: str) -> ResponseReturnValue:
    context.notify(notice)
    return redirect(url_for(".index", quiz=quiz), 303)
