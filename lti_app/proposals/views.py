from itertools import count, takewhile
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import NotFound, Refusal
from lti_app.core.form_input import as_typed
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.models import Question
from lti_app.proposals import operations
from lti_app.quizzes.questions import version_of
from lti_app.second_reader.status import is_answering
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("proposals")

# Each section of a proposal, and the fields of its items.
SECTIONS = {
    "ideas": ("text", "hint"),
    "hints": ("text", "hint"),
    "references": ("text",),
    "mistakes": ("text", "feedback"),
}


@blueprint.post("/questions/<row:question>/proposal/new")
@allow(Permission.WRITE)
def start(question: Question) -> ResponseReturnValue:
    if context.settings().second_reader is None:
        raise NotFound("This installation has no second reader.")
    operations.request_proposal(context.session(), context.actor(), question)
    context.notify("")  # The editor's "Nothing was changed" would seem to be about the drafts.
    return redirect(url_for(".proposal", question=question), 303)


@blueprint.get("/questions/<row:question>/proposal")
@allow(Permission.WRITE)
def proposal(question: Question) -> str:
    found = operations.proposal_for(context.session(), question)
    drafted = found.drafted if found else None
    return _page(question, proposal=found, drafted=drafted, seen=version_of(question))


@blueprint.post("/questions/<row:question>/proposal")
@allow(Permission.WRITE)
def accept(question: Question) -> ResponseReturnValue:
    session, seen = context.session(), request.form.get("seen", "")
    posted = {section: _posted_items(section) for section in SECTIONS}
    ticked = {name: [item for item in items if item["ticked"]] for name, items in posted.items()}
    try:
        operations.accept(session, context.actor(), question, ticked, seen=seen)
    except NotFound:
        raise
    except Refusal as refusal:
        session.rollback()
        return _page(question, drafted=posted, seen=seen, error=refusal), refusal.status
    context.notify(f"Added {counted(sum(map(len, ticked.values())), 'draft')} to the question.")
    return redirect(url_for("quizzes.edit", quiz=question.quiz, edited=question.id), 303)


def _posted_items(section: str) -> list[dict[str, str]]:
    form = request.form
    names = (f"{section}-{index}" for index in count())
    return [
        {key: as_typed(form.get(f"{name}-{key}", "")) for key in (*SECTIONS[section], "ticked")}
        for name in takewhile(lambda name: f"{name}-text" in form, names)
    ]


def _page(question: Question, **details: Any) -> str:
    return render_template(
        "proposals/proposal.html",
        quiz=question.quiz,
        question=question,
        is_answering=is_answering(context.session(), context.settings().second_reader),
        **details,
    )
