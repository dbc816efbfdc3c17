from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from flask_babel import _

from lti_app.core.errors import Refusal
from lti_app.core.form_input import parse_number
from lti_app.core.roles import Permission
from lti_app.courses import operations
from lti_app.courses.roster import request_roster, staff_and_students
from lti_app.courses.student_groups import groups_of
from lti_app.models import Membership, Quiz
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint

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
    staff, students = staff_and_students(context.session(), context.course())
    return render_template(
        "courses/people.html",
        course=context.course(),
        staff=staff,
        groups=groups_of(context.session(), context.course().id),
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


@blueprint.post("/people/<row:membership>/confine")
@allow(Permission.MANAGE)
def confine(membership: Membership) -> ResponseReturnValue:
    is_confined = request.form.get("is_confined") == "yes"
    operations.confine(context.actor(), membership, is_confined)
    whom = "only their own groups" if is_confined else "everyone"
    context.notify(f"{membership.person.display_name} now sees {whom}.")
    return redirect(url_for(".people"), 303)


@blueprint.post("/people/accommodations")
@allow(Permission.MANAGE)
def accommodate() -> ResponseReturnValue:
    membership = fetch(Membership, request.form.get("student", type=int))
    typed = (request.form.get(name, "").strip(" %") or "0" for name in ("extra_time", "extra_days"))
    percentage, days = map(parse_number, typed)
    if percentage is None or days is None:
        raise Refusal("Give the extra time and days as numbers.")
    operations.accommodate(context.session(), context.actor(), membership, percentage / 100, days)
    outcome = "an accommodation in every quiz" if percentage or days else "no accommodation"
    context.notify(f"{membership.person.display_name} now has {outcome}.")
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
