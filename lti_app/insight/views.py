from flask import render_template

from lti_app.core.roles import Permission
from lti_app.insight.measures import MIN_TO_CORRELATE
from lti_app.insight.summary import summarise
from lti_app.marking.progress import progress_of
from lti_app.models import Quiz
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("insight")


@blueprint.get("/quizzes/<row:quiz>/insight")
@allow(Permission.MARK)
def index(quiz: Quiz) -> str:
    session = context.session()
    return render_template(
        "insight/index.html",
        quiz=quiz,
        summaries=summarise(session, quiz, context.actor().reach),
        progress=progress_of(session, quiz),
        min_to_correlate=MIN_TO_CORRELATE,
    )
