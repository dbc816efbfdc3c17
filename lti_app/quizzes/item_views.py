"""Adding to the rubric while marking, from the answer on the screen."""

from dataclasses import replace
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.core.form_input import read_share
from lti_app.core.roles import Permission
from lti_app.db.locks import lock_quiz
from lti_app.models import Answer, Question
from lti_app.models.quizzes import StoredIdea, StoredWrongAnswer, key_of
from lti_app.quizzes import questions
from lti_app.quizzes.items import with_idea
from lti_app.quizzes.values import QuestionValues
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint

blueprint = launch_blueprint("items")


@blueprint.route("/answers/<row:answer>/rubric", methods=["GET", "POST"])
@allow(Permission.MANAGE)
def new(answer: Answer) -> ResponseReturnValue:
    session, question = context.session(), answer.question
    if question.wording.kind.is_final:
        raise Refusal("This question's answer kind marks it without a rubric.")
    # Where in the marking the teacher was.
    place: dict[str, Any] = {name: request.args.get(name) for name in ("scope", "show", "q")}
    if request.method != "POST":
        words = request.args.get("words") or answer.text
        return render_template(
            "quizzes/item.html", answer=answer, question=question, words=words.strip(), place=place
        )
    lock_quiz(session, question.quiz_id)
    kind, seen = request.form.get("kind"), questions.version_of(question)
    values = _with_addition(question, kind)
    if not questions.edit_question(session, context.actor(), question, values, seen=seen):
        raise Refusal("That is one of the references already.")
    if kind == "idea":
        place["added"] = key_of(question.wording.ideas[-1])
    elif kind == "mistake":
        place["added"] = key_of(question.wording.wrong_answers[-1])
    else:
        context.notify("The reference is added, and the grader is reading the answers against it.")
    return redirect(url_for("marking.answer", answer=answer, **place), 303)


def _with_addition(question: Question, kind: str | None) -> QuestionValues:
    values, form = QuestionValues.of(question), request.form
    text, feedback = form.get("text", "").strip(), form.get("feedback", "")
    if not text:
        raise Refusal("Write what you want to add.")

    def share(name: str) -> float:
        try:
            return read_share(form.get(name, ""), question.points, None)
        except Refusal as refusal:
            raise Refusal(str(refusal).replace("the mark", f"the {name}")) from None

    match kind:
        case "idea":
            return with_idea(values, StoredIdea(text=text, share=share("points"), hint=feedback))
        case "mistake":
            if any(text == wrong["text"] for wrong in values.wrong_answers):
                raise Refusal("That is one of the known mistakes already.")
            mistake = StoredWrongAnswer(text=text, feedback=feedback)
            if form.get("cost", "").strip():
                mistake["penalty"] = share("cost")
            if form.get("cap", "").strip():
                mistake["cap"] = share("cap")
            return replace(values, wrong_answers=[*values.wrong_answers, mistake])
        case "reference":
            return replace(values, references=[*values.references, text])
    raise Refusal("Choose what to add.")
