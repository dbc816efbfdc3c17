import re
from contextlib import ExitStack
from tempfile import TemporaryFile
from typing import IO, Any

from flask import redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from lti_app.appeals.operations import appeals_on
from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.courses.roster import not_submitted
from lti_app.db.reach import EVERYONE, Reach
from lti_app.files.errors import FileError
from lti_app.files.spreadsheet import write_csv_to, write_xlsx_to
from lti_app.grades.history import history_of
from lti_app.grades.marks import undo_mark
from lti_app.grades.terms import is_late
from lti_app.grades.totals import total_of
from lti_app.models import Answer, Attempt, Mark, Quiz, StudentGroup
from lti_app.results import export, identical, operations, students
from lti_app.results.board import write_board_archive
from lti_app.results.waiting import may_need_regrade, what_waits
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint
from lti_app.web.paging import requested_page

blueprint = launch_blueprint("results")

_TABLES = {"answers": export.answers_table, "totals": export.totals_table}
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@blueprint.app_template_global("may_need_regrade")
def _may_need_regrade(quiz: Quiz) -> bool:
    return may_need_regrade(context.session(), quiz)


@blueprint.get("/quizzes/<row:quiz>/results")
@allow(Permission.MARK)
def overview(quiz: Quiz) -> str:
    session, reach = context.session(), context.actor().reach
    search, show = request.args.get("search", "")[:200].strip(), request.args.get("show")
    page = requested_page(
        students.participant_ids(session, quiz, search, only_held=show == "held", reach=reach)
    )
    missing = [
        person
        for person in not_submitted(session, quiz, reach)
        if students.matches(search, person.display_name, person.email, person.sis_id)
    ]
    return render_template(
        "results/overview.html",
        quiz=quiz,
        waiting=what_waits(session, quiz, reach),
        search=search,
        show=show,
        listed=page,
        student_results=students.results_of(session, page.items),
        missing=missing,
    )


@blueprint.get("/quizzes/<row:quiz>/results/identical")
@allow(Permission.MARK)
def differing(quiz: Quiz) -> str:
    session, reach = context.session(), context.actor().reach
    page = requested_page(identical.differences(session, quiz, reach), 20)
    groups = identical.answers_by_grade(session, page.items, reach)
    return render_template("results/differing.html", quiz=quiz, listed=page, groups=groups)


@blueprint.post("/quizzes/<row:quiz>/results/release")
@allow(Permission.MANAGE)
def release_all(quiz: Quiz) -> ResponseReturnValue:
    last_answer_id = request.form.get("last_answer", 0, type=int)
    # As the page had it, whatever another tab has chosen since.
    reach = (
        Reach(frozenset([fetch(StudentGroup, group_id).id]))
        if (group_id := request.form.get("group", type=int))
        else EVERYONE
    )
    count = operations.release_all(context.session(), context.actor(), quiz, last_answer_id, reach)
    context.notify(f"Released {counted(count, 'attempt')}.")
    back = "closing.finalise" if request.form.get("back") == "closing" else ".overview"
    return redirect(url_for(back, quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/results/export")
@allow(Permission.MARK)
def download(quiz: Quiz) -> ResponseReturnValue:
    chosen = request.form.get("file", "")
    name = "-".join([*re.findall(r"\w+", quiz.title[:80]), chosen])
    # On disk and nameless, so that a large class takes no memory and leaves nothing behind.
    with ExitStack() as on_failure:
        file = on_failure.enter_context(TemporaryFile())
        try:
            kind = _write_export(file, quiz, chosen, name)
        except FileError as error:
            raise Refusal(str(error)) from error
        on_failure.pop_all()
    file.seek(0)
    return send_file(file, kind, as_attachment=True, download_name=name)


def _write_export(file: IO[bytes], quiz: Quiz, chosen: str, name: str) -> str:
    """Returns the file's media type."""
    session, actor = context.session(), context.actor()
    table, _, extension = chosen.partition(".")
    if chosen == "board.zip":
        actor.require_whole_class()
        write_board_archive(file, session, quiz)
        return "application/zip"
    if table not in _TABLES or extension not in {"csv", "xlsx"}:
        raise Refusal("Choose answers or totals, as CSV or xlsx.")
    rows = _TABLES[table](session, quiz, actor.reach)
    if extension == "csv":
        write_csv_to(file, rows)
        return "text/csv"
    write_xlsx_to(file, rows, name)
    return _XLSX


@blueprint.get("/results/<row:attempt>")
@allow(Permission.MARK)
def attempt(attempt: Attempt) -> str:
    return _attempt_page(attempt)


@blueprint.post("/results/<row:attempt>/release")
@allow(Permission.MANAGE)
def release(attempt: Attempt) -> ResponseReturnValue:
    whose = f"{attempt.participant.student.display_name}'s attempt"
    last_answer_id = request.form.get("last_answer", type=int)
    was_held = operations.release(context.session(), context.actor(), attempt, last_answer_id)
    context.notify(f"Released {whose}." if was_held else f"{whose} was no longer held.")
    if request.form.get("back") == "overview":
        view: dict[str, Any] = {n: request.form.get(n) or None for n in ("search", "show", "page")}
        return redirect(url_for(".overview", quiz=attempt.quiz, **view), 303)
    return redirect(url_for(".attempt", attempt=attempt), 303)


@blueprint.post("/results/answers/<row:answer>/mark")
@allow(Permission.MARK)
def mark(answer: Answer) -> ResponseReturnValue:
    try:
        operations.mark_in_points(
            context.session(),
            context.actor(),
            answer,
            request.form.get("points", ""),
            seen_points=request.form.get("seen_points", type=float),
            seen_mark_id=request.form.get("seen_mark", type=int),
            comment=request.form.get("comment", ""),
            personal="personal" in request.form,
        )
    except Refusal as refusal:
        context.session().rollback()
        return _attempt_page(answer.attempt, refused=answer, refusal=str(refusal)), refusal.status
    return _back_to(answer, "The mark is saved.")


@blueprint.post("/results/marks/<row:mark>/undo")
@allow(Permission.MARK)
def undo(mark: Mark) -> ResponseReturnValue:
    return _back_to(mark.answer, undo_mark(context.session(), context.actor(), mark))


def _back_to(answer: Answer, notice: str) -> ResponseReturnValue:
    context.notify(notice)
    return redirect(url_for(".attempt", attempt=answer.attempt, _anchor=f"answer-{answer.id}"), 303)


def _attempt_page(attempt: Attempt, **more: Any) -> str:
    session = context.session()
    [result] = students.results_of(session, [attempt.participant_id])
    return render_template(
        "results/attempt.html",
        quiz=attempt.quiz,
        attempt=attempt,
        result=result,
        state=students.state_of(attempt),
        late=is_late(attempt),
        total_of=total_of,
        would_spread=identical.spread_of_new_marks(session, context.actor(), attempt),
        has_spread=identical.spread_of_given_marks(session, attempt),
        appeals=appeals_on(session, attempt.answers),
        history=history_of(session, attempt),
        **more,
    )
