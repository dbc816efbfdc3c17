"""The course's quizzes, and one quiz's questions, settings and extensions."""

from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses.roster import students_of
from lti_app.lti.message import CANVAS
from lti_app.models import Participant, Quiz, Terms
from lti_app.quizzes import forms, operations, questions
from lti_app.quizzes.reopening import exposure_of
from lti_app.quizzes.settings import (
    LowersGrades,
    QuizSettings,
    change_settings,
    extended,
    participant_for,
    set_extension,
)
from lti_app.quizzes.values import BadField, fingerprint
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
        return _settings_page(quiz, forms.settings_fields(QuizSettings.of(quiz)))
    session, form = context.session(), request.form.copy()
    try:
        moved = change_settings(
            session,
            context.actor(),
            quiz,
            forms.read_settings(form),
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


def _settings_page(quiz: Quiz, form: forms.Fields, **more: Any) -> str:
    session, actor = context.session(), context.actor()
    return render_template(
        "quizzes/settings.html",
        quiz=quiz,
        form=form,
        may_change=operations.may_change(session, actor, quiz),
        fingerprint=fingerprint,
        exposure=exposure_of(session, quiz) if actor.may(Permission.MANAGE) else None,
        extended=extended(session, quiz) if actor.may(Permission.MANAGE) else [],
        is_canvas=quiz.course.institution.product == CANVAS,
        **more,
    )


@blueprint.route("/quizzes/<row:quiz>/extensions/new", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def new_extension(quiz: Quiz) -> ResponseReturnValue:
    return _extension(quiz, None)


@blueprint.route("/extensions/<row:participant>", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def extension(participant: Participant) -> ResponseReturnValue:
    return _extension(participant.quiz, participant)


def _extension(quiz: Quiz, participant: Participant | None) -> ResponseReturnValue:
    if request.method != "POST":
        terms = participant.extension if participant else Terms()
        return _extension_page(quiz, participant, forms.terms_fields(terms))
    session, actor, form = context.session(), context.actor(), request.form
    try:
        terms = forms.read_terms(form)
        if not participant and terms == Terms():
            raise BadField("Give a date or a number of attempts.", "due_at")
        chosen = participant or participant_for(
            session, actor, quiz, form.get("student", 0, type=int)
        )
        set_extension(session, actor, chosen, terms, seen=form.get("seen", ""))
    except (BadField, Conflict) as refusal:
        return _extension_page(quiz, participant, form, refusal), refusal.status
    outcome = "no longer has" if terms == Terms() else "has"
    context.notify(f"{chosen.student.display_name} {outcome} an extension.")
    return redirect(url_for(".settings", quiz=quiz), 303)


def _extension_page(
    quiz: Quiz, participant: Participant | None, form: forms.Fields, error: Refusal | None = None
) -> str:
    session = context.session()
    return render_template(
        "quizzes/extension.html",
        quiz=quiz,
        participant=participant,
        form=form,
        error=error,
        exposure=exposure_of(session, quiz),
        students=[] if participant else students_of(session, quiz.course),
        taken={each.student_id for each in extended(session, quiz)},
        is_canvas=quiz.course.institution.product == CANVAS,
    )
