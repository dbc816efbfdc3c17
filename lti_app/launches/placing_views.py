from flask import render_template

from lti_app.core.roles import Permission
from lti_app.lti.deep_linking import place_quiz
from lti_app.models import Quiz
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("placing")


@blueprint.post("/quizzes/<row:quiz>/place")
@allow(Permission.WRITE)
def place(quiz: Quiz) -> str:
    return_url, response = place_quiz(
        context.session(), context.settings(), context.actor(), context.launch(), quiz
    )
    return render_template("launches/return.html", return_url=return_url, response=response)
