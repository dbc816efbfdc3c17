"""The form that gives one student, or a group, other terms in a quiz."""

from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import BadField, Conflict
from lti_app.core.form_input import Fields
from lti_app.core.roles import Permission
from lti_app.courses.roster import students_of
from lti_app.courses.student_groups import groups_of
from lti_app.grades.terms import usual_terms
from lti_app.lti.message import CANVAS
from lti_app.models import Participant, Quiz, StudentGroup, Terms
from lti_app.quizzes import extensions
from lti_app.quizzes.reopening import exposure_of
from lti_app.quizzes.settings_fields import read_terms, terms_fields
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint

blueprint = launch_blueprint("extensions")

_NOTHING_GIVEN = "Give a date, a number of attempts or a time limit."


@blueprint.route("/quizzes/<row:quiz>/extensions/new", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def new(quiz: Quiz) -> ResponseReturnValue:
    return _for_student(quiz, None)


@blueprint.route("/extensions/<row:participant>", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def edit(participant: Participant) -> ResponseReturnValue:
    return _for_student(participant.quiz, participant)


@blueprint.route("/quizzes/<row:quiz>/group-dates/new", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def new_for_group(quiz: Quiz) -> ResponseReturnValue:
    return _for_group(quiz, None)


@blueprint.route("/quizzes/<row:quiz>/group-dates/<row:student_group>", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def edit_for_group(quiz: Quiz, student_group: StudentGroup) -> ResponseReturnValue:
    return _for_group(quiz, student_group)


def _for_student(quiz: Quiz, participant: Participant | None) -> ResponseReturnValue:
    session, actor, form = context.session(), context.actor(), request.form

    def page(form: Fields, **more: Any) -> str:
        taken = {each.student_id for each in extensions.extended(session, quiz)}
        students = [] if participant else students_of(session, quiz.course)
        usual = usual_terms(participant) if participant else quiz.terms
        free = [student for student in students if student.id not in taken]
        return _page(quiz, form, participant=participant, students=free, usual=usual, **more)

    if request.method != "POST":
        return page(terms_fields(participant.extension if participant else Terms()))
    try:
        terms = read_terms(form)
        if not participant and terms == Terms():
            raise BadField(_NOTHING_GIVEN, "due_at")
        chosen = participant or extensions.participant_for(
            session, actor, quiz, form.get("student", 0, type=int)
        )
        extensions.set_extension(session, actor, chosen, terms, seen=form.get("seen", ""))
    except (BadField, Conflict) as refusal:
        return page(form, error=refusal), refusal.status
    return _done(quiz, chosen.student.display_name, terms, "an extension")


def _for_group(quiz: Quiz, group: StudentGroup | None) -> ResponseReturnValue:
    session, form = context.session(), request.form

    def page(form: Fields, **more: Any) -> str:
        taken = {each.group_id for each in quiz.group_terms}
        free = [each for each in groups_of(session, quiz.course_id) if each.id not in taken]
        return _page(quiz, form, group=group, groups=free, usual=quiz.terms, **more)

    if request.method != "POST":
        return page(terms_fields(extensions.terms_of_group(quiz, group) if group else Terms()))
    try:
        terms = read_terms(form)
        if not group and terms == Terms():
            raise BadField(_NOTHING_GIVEN, "due_at")
        chosen = group or fetch(StudentGroup, form.get("group", type=int))
        seen = form.get("seen", "")
        extensions.set_group_terms(session, context.actor(), quiz, chosen, terms, seen=seen)
    except (BadField, Conflict) as refusal:
        return page(form, error=refusal), refusal.status
    return _done(quiz, chosen.name, terms, "its own dates")


def _page(quiz: Quiz, form: Fields, **more: Any) -> str:
    return render_template(
        "quizzes/extension.html",
        quiz=quiz,
        form=form,
        exposure=exposure_of(context.session(), quiz),
        is_canvas=quiz.course.institution.product == CANVAS,
        **more,
    )


def _done(quiz: Quiz, name: str, terms: Terms, what: str) -> ResponseReturnValue:
    context.notify(f"{name} {'no longer has' if terms == Terms() else 'has'} {what}.")
    return redirect(url_for("quizzes.settings", quiz=quiz), 303)
