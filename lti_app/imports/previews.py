"""The preview pages. Each shows what a file holds, and acts on it when it is posted."""

from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Conflict, Refusal
from lti_app.core.formatting import counted
from lti_app.imports import answers, questions, uploads
from lti_app.imports.candidates import Candidate
from lti_app.imports.outlines import ReportOutline, question_file_from_json
from lti_app.imports.progress import has_imports
from lti_app.imports.recognising import students_with_new_attempts
from lti_app.models import Quiz, Upload
from lti_app.quizzes.operations import quizzes_of
from lti_app.quizzes.questions import MAX_QUESTIONS, questions_of
from lti_app.web import context
from lti_app.web.access import fetch

NEW_QUIZ, BANK = "new", "bank"


def of_questions(upload: Upload) -> ResponseReturnValue:
    session = context.session()
    found = question_file_from_json(_outline_of(upload))
    present = [q.wording.prompt for q in questions_of(session, upload.quiz)] if upload.quiz else []
    is_for_bank = request.args.get("into") == BANK and not upload.quiz
    room = len(found.questions) if is_for_bank else MAX_QUESTIONS - len(present)
    candidates = _as_typed(questions.candidates_in(found, present, room))
    title = request.form.get("title", questions.suggested_title(upload, found))
    refusal = None
    if request.method == "POST":
        try:
            if is_for_bank:
                questions.import_into_bank(session, context.actor(), upload, candidates)
            else:
                purpose = request.form.get("purpose")
                questions.import_questions(
                    session, context.actor(), upload, candidates, title, purpose
                )
        except Refusal as error:
            refusal = error
        else:
            context.notify(f"Imported {counted(sum(d.is_chosen for d in candidates), 'question')}.")
            return redirect(where_questions_went(upload), 303)
    plain = set(map(questions.plain, present))
    return _page(
        "imports/preview_questions.html",
        refusal,
        upload=upload,
        found=found,
        candidates=candidates,
        title=title,
        room=room,
        is_for_bank=is_for_bank,
        is_present=lambda question: questions.plain(question.prompt) in plain,
    )


def where_questions_went(upload: Upload) -> str:
    return url_for("quizzes.edit", quiz=upload.quiz) if upload.quiz else url_for("bank.index")


def of_columns(upload: Upload) -> ResponseReturnValue:
    """Asks which column is what."""
    columns, refusal = _outline_of(upload).get("columns"), None
    roles = request.form.getlist("role") if columns else None
    if request.method == "POST":
        try:
            uploads.name_columns(context.session(), context.actor(), upload, roles)
        except Conflict:
            raise
        except Refusal as error:
            refusal = error
        else:
            return redirect(url_for(".preview", upload=upload, into=request.args.get("into")), 303)
    if not columns:
        raise refusal or Conflict("This file's columns have been named already.")
    roles = roles or [column["role"] for column in columns]
    return _page("imports/columns.html", refusal, upload=upload, columns=columns, roles=roles)


def of_answers(upload: Upload) -> ResponseReturnValue:
    session, course = context.session(), context.course()
    if "columns" in _outline_of(upload) or "rename" in request.form:
        return of_columns(upload)
    outline = ReportOutline.from_json(_outline_of(upload))
    earlier = answers.earlier_quiz(session, course, outline)
    source = earlier
    if into := request.args.get("into"):
        source = None if into == NEW_QUIZ else fetch(Quiz, request.args.get("into", type=int))
    candidates = _as_typed(answers.candidates_in(session, outline, source))
    title = request.form.get("title", answers.suggested_title(upload, source))
    refusal = None
    if request.method == "POST":
        try:
            if request.form.get("shown", NEW_QUIZ) != str(source.id if source else NEW_QUIZ):
                raise Conflict("These attempts have just been imported from another upload.")
            actor = context.actor()
            quiz = answers.start_import(session, actor, upload, outline, candidates, source, title)
        except Refusal as error:
            session.rollback()
            refusal = error
        else:
            return redirect(url_for(".status", quiz=quiz), 303)

    is_copy = source is not None and answers.needs_copy(session, source)
    target = None if is_copy else source
    students = students_with_new_attempts(session, course, target, outline.attempts)
    return _page(
        "imports/preview_answers.html",
        refusal,
        upload=upload,
        course=course,
        outline=outline,
        candidates=candidates,
        title=title,
        quizzes=quizzes_of(session, course),
        earlier=earlier,
        source=source,
        source_questions=questions_of(session, source) if source else [],
        target=target,
        is_first=target is None or not has_imports(session, target),
        new_attempts=sum(len(student.attempts) for student in students),
        students=students,
    )


def _outline_of(upload: Upload) -> dict[str, Any]:
    if upload.outline is None:
        raise Conflict("This file has been imported or cancelled already.")
    return upload.outline


def _as_typed(candidates: list[Candidate]) -> list[Candidate]:
    return (
        [d.as_typed(request.form) for d in candidates] if request.method == "POST" else candidates
    )


def _page(template: str, refusal: Refusal | None, **values: Any) -> ResponseReturnValue:
    if refusal is None:
        return render_template(template, **values)
    context.session().rollback()
    return render_template(template, error=str(refusal), **values), refusal.status
