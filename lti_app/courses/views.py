from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import _
from sqlalchemy import select

from lti_app.core.roles import Permission, Role
from lti_app.courses import operations
from lti_app.courses.roster import request_roster
from lti_app.models import Membership, Person, Quiz
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("courses")


@blueprint.get("/notice")
@allow(Permission.VISIT)
def notice() -> str:
    """For someone whom the launched activity has nothing to show."""
    if context.actor().may(Permission.TAKE):
        title, message = _("This quiz is not open yet"), _("Your teacher has still to set it up.")
    else:
        title, message = (
            _("This is a Shortmark quiz"),
            _("Only its students and teachers can see it."),
        )
    return render_template("web/message.html", title=title, message=message)


@blueprint.get("/directions")
@allow(Permission.VISIT)
def directions() -> str:
    """For someone who is not staff and comes by Canvas's course navigation."""
    return render_template(
        "web/message.html",
        title=_("This page is for the course's teachers"),
        message=_("Quizzes and their feedback open from the course's Assignments or Modules."),
    )


@blueprint.get("/people")
@allow(Permission.MANAGE)
def people() -> str:
    members = context.session().scalars(
        select(Membership)
        .filter_by(course_id=context.course().id, active=True)
        .join(Membership.person)
        .order_by(Person.name)
    )
    students: list[Membership] = []
    staff: list[Membership] = []
    for member in members:
        (students if member.role in {Role.STUDENT, Role.TEST_STUDENT} else staff).append(member)
    return render_template(
        "courses/people.html",
        course=context.course(),
        staff=staff,
        students=students,
        may_be_assistant=operations.may_be_assistant,
    )


@blueprint.post("/people/refresh")
@allow(Permission.MANAGE)
def refresh() -> ResponseReturnValue:
    request_roster(context.session(), context.course(), even_if_fresh=True)
    return redirect(url_for(".people"), 303)


@blueprint.post("/people/<row:membership>/assistant")
@allow(Permission.MANAGE)
def assistant(membership: Membership) -> ResponseReturnValue:
    is_assistant = request.form.get("is_assistant") == "yes"
    operations.name_assistant(context.actor(), membership, is_assistant)
    role = "an assistant" if is_assistant else "a teacher"
    context.notify(f"{membership.person.display_name} is now {role}.")
    return redirect(url_for(".people"), 303)


@blueprint.route("/quizzes/<row:quiz>/confirm", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def confirm(quiz: Quiz) -> ResponseReturnValue:
    session = context.session()
    if request.method == "POST":
        operations.confirm_copy(session, context.actor(), quiz)
        context.notify("The quiz is confirmed.")
    if not quiz.awaits_confirmation:
        return redirect(url_for("results.overview", quiz=quiz), 303)
    original = operations.original_in_course(session, quiz)
    return render_template("courses/confirm.html", quiz=quiz, original=original)


@blueprint.post("/quizzes/<row:quiz>/move-original")
@allow(Permission.MANAGE)
def move_original(quiz: Quiz) -> ResponseReturnValue:
    original = operations.move_original_here(context.session(), context.actor(), quiz)
    context.launch().quiz_id = original.id
    context.notify("This activity now opens the original quiz. Its scores are on their way.")
    return redirect(url_for("results.overview", quiz=original), 303)
