"""The form for one pool."""

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from werkzeug.datastructures import MultiDict

from lti_app.core.errors import BadField
from lti_app.core.form_input import Fields, read_whole_number
from lti_app.core.roles import Permission
from lti_app.models import Quiz
from lti_app.quizzes import pools
from lti_app.quizzes.operations import require_may_change
from lti_app.quizzes.questions import questions_of
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("pools")


@blueprint.route("/quizzes/<row:quiz>/pool", methods=["GET", "POST"])
@allow(Permission.WRITE)
def edit(quiz: Quiz) -> ResponseReturnValue:
    """`?name=` is that of an existing pool."""
    session, actor, form = context.session(), context.actor(), request.form
    require_may_change(session, actor, quiz)
    name = request.args.get("name", "")
    if request.method != "POST":
        fields: Fields = MultiDict({"seen": pools.version_of_pools(quiz)})
        fields["name"], fields["count"] = (
            name or pools.unused_name(quiz),
            str(quiz.pools.get(name, 1)),
        )
        fields.setlist("question", [str(q.id) for q in quiz.questions if name and q.pool == name])
        return _page(quiz, name, fields)
    seen = form.get("seen", "")
    try:
        if "dissolve" in form:
            pools.dissolve_pool(session, actor, quiz, name, seen=seen)
        else:
            count = read_whole_number(form.get("count", ""), "The number to draw", "count")
            ids, new_name = form.getlist("question", type=int), form.get("name", "")
            pools.set_pool(session, actor, quiz, new_name, count, ids, replaces=name, seen=seen)
    except BadField as refusal:
        session.rollback()
        return _page(quiz, name, form, refusal), refusal.status
    context.notify("Saved. Students who have begun an attempt keep their questions.")
    return redirect(url_for("quizzes.edit", quiz=quiz), 303)


def _page(quiz: Quiz, name: str, form: Fields, error: BadField | None = None) -> str:
    questions = questions_of(context.session(), quiz)
    return render_template(
        "quizzes/pool.html", quiz=quiz, name=name, questions=questions, form=form, error=error
    )
