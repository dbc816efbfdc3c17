import io
import re
from functools import partial
from typing import Any

from flask import redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from lti_app.bank import export, operations
from lti_app.bank.history import histories
from lti_app.bank.search import Search, load, tags_in
from lti_app.core.errors import Refusal
from lti_app.core.form_input import Fields, as_typed, parse_number, read_whole_number
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.files.questions.types import QuestionFile
from lti_app.models import BankQuestion, Quiz
from lti_app.quizzes import question_fields
from lti_app.quizzes.bank import is_full, stock_course
from lti_app.quizzes.operations import quizzes_of
from lti_app.quizzes.question_views import handle_form
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint
from lti_app.web.paging import requested_page

blueprint = launch_blueprint("bank")


@blueprint.get("/bank")
@allow(Permission.WRITE)
def index() -> str:
    """`?quiz=` is the one that questions are being picked for."""
    session, course, search = context.session(), context.course(), _search()
    stock_course(session, course.id)
    listed = requested_page(search.ids(session))
    shown = load(session, course.id, listed.items)
    return render_template(
        "bank/index.html",
        search=search,
        here=_here(),
        listed=listed,
        shown=shown,
        histories=histories(session, course.id, shown),
        tags=tags_in(session, course.id),
        is_full=is_full(session, course.id),
        target=fetch(Quiz, request.args.get("quiz", type=int)) if "quiz" in request.args else None,
        quizzes=quizzes_of(session, course),
        earlier=operations.earlier_course(session, context.actor(), course),
    )


@blueprint.post("/bank")
@allow(Permission.WRITE)
def act() -> ResponseReturnValue:
    """On the ticked questions, or on all that the search finds."""
    session, actor, course, form = (
        context.session(),
        context.actor(),
        context.course(),
        request.form,
    )
    ids = _search().ids(session) if "all" in form else form.getlist("chosen", type=int)
    if not (chosen := load(session, course.id, ids)):
        raise Refusal("Tick the questions first.")
    match action := form.get("action"):
        case "tag" | "untag":
            operations.tag(actor, chosen, form.get("tags", ""), removes=action == "untag")
            context.notify(f"Changed the tags of {counted(len(chosen), 'question')}.")
        case "delete":
            operations.delete(session, actor, course, chosen)
            context.notify(f"Deleted {counted(len(chosen), 'question')}.")
        case _:
            quiz, draws = fetch(Quiz, form.get("into", type=int)), form.get("draws", "").strip()
            points = form.get("points", "").strip()
            if points and not parse_number(points):
                raise Refusal("Points must be a number above 0, or empty.")
            added = operations.pick(
                session,
                actor,
                quiz,
                chosen,
                draws=read_whole_number(draws, "The number to draw", "draws") if draws else None,
                points=parse_number(points),
                pool_name=_search().tag.capitalize(),
            )
            others = f" It had {len(chosen) - added} already." * (added < len(chosen))
            context.notify(f"Added {counted(added, 'question')} from the bank.{others}")
            return redirect(url_for("quizzes.edit", quiz=quiz), 303)
    return redirect(url_for(".index", page=request.args.get("page", type=int), **_here()), 303)


@blueprint.route("/bank/new", methods=["GET", "POST"])
@allow(Permission.WRITE)
def new() -> ResponseReturnValue:
    return handle_form(partial(_save, None), in_bank=True)


@blueprint.route("/bank/<row:bank_question>", methods=["GET", "POST"])
@allow(Permission.WRITE)
def edit(bank_question: BankQuestion) -> ResponseReturnValue:
    return handle_form(partial(_save, bank_question), banked=bank_question, in_bank=True)


@blueprint.post("/bank/copy")
@allow(Permission.WRITE)
def copy_earlier() -> ResponseReturnValue:
    count = operations.copy_earlier_bank(context.session(), context.actor(), context.course())
    context.notify(f"Copied {counted(count, 'question')} that this bank did not have.")
    return redirect(url_for(".index"), 303)


@blueprint.post("/bank/export")
@allow(Permission.WRITE)
def export_found() -> ResponseReturnValue:
    session, course_id = context.session(), context.course().id
    found = load(session, course_id, _search().ids(session))
    return _download(export.of_bank(session, course_id, found))


@blueprint.post("/quizzes/<row:quiz>/export-questions")
@allow(Permission.WRITE)
def export_quiz(quiz: Quiz) -> ResponseReturnValue:
    return _download(export.of_quiz(context.session(), quiz))


def _search() -> Search:
    words, tag = (as_typed(request.args.get(name, ""))[:200].strip() for name in ("q", "tag"))
    return Search(context.course().id, words, tag)


def _here() -> dict[str, Any]:
    return {name: request.args[name] for name in ("q", "tag", "quiz") if request.args.get(name)}


def _save(banked: BankQuestion | None, form: Fields) -> ResponseReturnValue:
    values, seen = question_fields.read_question(form), form.get("seen", "")
    operations.save(context.session(), context.actor(), context.course(), banked, values, seen=seen)
    context.notify("The question is saved in the bank.")
    return redirect(url_for(".new" if form.get("action") == "another" else ".index"), 303)


def _download(questions: QuestionFile) -> ResponseReturnValue:
    content, extension = export.write(questions, request.form.get("format", ""))
    name = "-".join(re.findall(r"\w+", questions.title[:80])) or "questions"
    return send_file(io.BytesIO(content), as_attachment=True, download_name=f"{name}.{extension}")
