"""The course's quizzes, and one quiz's questions and settings."""

from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import BadField, Conflict
from lti_app.core.form_input import Fields, fingerprint
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses.student_groups import groups_of
from lti_app.lti.message import CANVAS
from lti_app.models import Quiz
from lti_app.quizzes import operations, questions
from lti_app.quizzes.extensions import extended
from lti_app.quizzes.reopening import exposure_of
from lti_app.quizzes.settings import (
    LowersGrades,
    QuizSettings,
    change_settings,
)
from lti_app.quizzes.settings_fields import read_settings, settings_fields
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("quizzes")


@blueprint.get("/quizzes")
@allow(Permission.BROWSE)
def index() -> ResponseReturnValue:
    session, course = context.session(), context.course()
    quizzes = operations.quizzes_of(session, course)
    attempts = operations.attempt_counts(session, course)
    return render_template("quizzes/index.html", quizzes=quizzes, attempts=attempts)


@blueprint.post("/quizzes/<row:quiz>/copy")
@allow(Permission.WRITE)
def copy(quiz: Quiz) -> ResponseReturnValue:
    made = operations.duplicate_quiz(context.session(), context.actor(), quiz)
    context.notify("Copied, without dates or students. You can rename it in its settings.")
    return redirect(url_for(".edit", quiz=made), 303)


@blueprint.route("/quizzes/<row:quiz>/delete", methods=["GET", "POST"])
@allow(Permission.WRITE)
def delete(quiz: Quiz) -> ResponseReturnValue:
    if request.method != "POST":
        operations.check_deletable(context.session(), quiz)
        return render_template("quizzes/delete.html", quiz=quiz)
    title = quiz.title
    operations.delete_quiz(context.session(), context.actor(), quiz)
    context.notify(f"Deleted “{title}”.")
    return redirect(url_for(".index"), 303)


@blueprint.get("/quizzes/<row:quiz>/edit")
@allow(Permission.WRITE)
def edit(quiz: Quiz) -> str:
    session = context.session()
    return render_template(
        "quizzes/edit.html",
        quiz=quiz,
        questions=questions.questions_of(session, quiz),
        answered=questions.answered_ids(session, quiz),
        may_change=operations.may_change(session, context.actor(), quiz),
    )


@blueprint.route("/quizzes/<row:quiz>/settings", methods=["GET", "POST"])
@allow(Permission.WRITE)
def settings(quiz: Quiz) -> ResponseReturnValue:
    if request.method != "POST":
        return _settings_page(quiz, settings_fields(QuizSettings.of(quiz)))
    session, form = context.session(), request.form.copy()
    try:
        moved = change_settings(
            session,
            context.actor(),
            quiz,
            read_settings(form),
            seen=form.get("seen", ""),
            confirmation=form.get("confirmation", ""),
        )
    except LowersGrades as lowering:
        session.rollback()
        return _settings_page(quiz, form, lowering=lowering), lowering.status
    except Conflict as conflict:
        form["seen"] = fingerprint(QuizSettings.of(quiz))
        return _settings_page(quiz, form, error=conflict, shows_theirs=True), conflict.status
    except BadField as refusal:
        return _settings_page(quiz, form, error=refusal), refusal.status
    outcome = f" {counted(moved, 'grade')} changed." if moved else ""
    context.notify(f"Settings saved.{outcome}")
    return redirect(url_for(".settings", quiz=quiz), 303)


def _settings_page(quiz: Quiz, form: Fields, **more: Any) -> str:
    session, actor = context.session(), context.actor()
    return render_template(
        "quizzes/settings.html",
        quiz=quiz,
        form=form,
        may_change=operations.may_change(session, actor, quiz),
        fingerprint=fingerprint,
        exposure=exposure_of(session, quiz) if actor.may(Permission.MANAGE) else None,
        extended=extended(session, quiz) if actor.may(Permission.MANAGE) else [],
        has_groups=bool(groups_of(session, quiz.course_id)),
        is_canvas=quiz.course.institution.product == CANVAS,
        **more,
    )
