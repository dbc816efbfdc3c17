"""The form for one question. It also starts a quiz, whose first question it then writes."""

from collections.abc import Callable
from functools import partial
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.ideas import suggest_ideas
from grader.kinds.description import read_as
from grader.text.languages import NAMES
from lti_app.core.errors import BadField, Conflict, NotFound, Refusal
from lti_app.core.form_input import Fields, number_text
from lti_app.core.roles import Permission
from lti_app.grades.rubrics import Rubric
from lti_app.models import Assessment, BankQuestion, Question, Quiz, Trial, Wording
from lti_app.quizzes import kind_fields, operations, question_fields, questions
from lti_app.quizzes.purposes import DEFAULT_PURPOSE, PURPOSES
from lti_app.quizzes.trials import feedback_on_trial, start_trial
from lti_app.quizzes.values import CHECKED_KINDS, QuestionValues, checked_references, step_warning
from lti_app.web import context
from lti_app.web.access import allow, fetch, launch_blueprint

blueprint = launch_blueprint("questions")
blueprint.add_app_template_global(step_warning)
blueprint.add_app_template_global(kind_fields.description_of)
blueprint.add_app_template_global(kind_fields.suggestion_for)
blueprint.app_context_processor(
    lambda: {
        "checked_kinds": CHECKED_KINDS,
        "purposes": PURPOSES,
        "default_purpose": DEFAULT_PURPOSE,
    }
)


@blueprint.route("/quizzes/new", methods=["GET", "POST"])
@allow(Permission.WRITE)
def new_quiz() -> ResponseReturnValue:
    return _handle(None, None)


@blueprint.route("/quizzes/<row:quiz>/questions/new", methods=["GET", "POST"])
@allow(Permission.WRITE)
def new(quiz: Quiz) -> ResponseReturnValue:
    return _handle(quiz, None)


@blueprint.route("/questions/<row:question>/edit", methods=["GET", "POST"])
@allow(Permission.WRITE)
def edit(question: Question) -> ResponseReturnValue:
    return _handle(question.quiz, question)


@blueprint.post("/questions/<row:question>/move")
@allow(Permission.WRITE)
def move(question: Question) -> ResponseReturnValue:
    if (position := request.form.get("position", type=int)) is None:
        raise Refusal("Say where to move the question.")
    questions.move_question(context.session(), context.actor(), question, position)
    way = request.form.get("way")
    return redirect(url_for("quizzes.edit", quiz=question.quiz, moved=question.id, way=way), 303)


@blueprint.route("/questions/<row:question>/remove", methods=["GET", "POST"])
@allow(Permission.WRITE)
def remove(question: Question) -> ResponseReturnValue:
    session, quiz = context.session(), question.quiz
    if request.method != "POST":
        questions.check_removable(session, question)
        seen = questions.version_of(question)
        return render_template("quizzes/remove.html", quiz=quiz, question=question, seen=seen)
    questions.remove_question(session, context.actor(), question, seen=request.form.get("seen", ""))
    context.notify("Question removed.")
    return redirect(url_for("quizzes.edit", quiz=quiz), 303)


@blueprint.get("/trials/<row:trial>")
@allow(Permission.WRITE)
def trial(trial: Trial) -> str:
    if trial.author_id != context.actor().person.id:
        raise NotFound("That was not found in this course.")
    wording = Wording(**trial.wording)
    assessment = Assessment(**trial.assessment) if trial.assessment else None
    return render_template(
        "quizzes/trial.html",
        feedback=feedback_on_trial(context.session(), trial),
        doubts=assessment.doubts if assessment else [],
        guess=assessment.mark if assessment and assessment.judged else None,
        reading=trial.assessment
        and read_as(wording.kind_settings, wording.prompt, wording.references, trial.text),
    )


def question_page(
    quiz: Quiz | None = None,
    question: Question | None = None,
    form: Fields | None = None,
    banked: BankQuestion | None = None,
    **more: Any,
) -> str:
    stored = question or banked
    if form is None:
        blank = QuestionValues("", [""], kind_is_suggested=True)
        form = question_fields.fields_of(QuestionValues.of(stored) if stored else blank)
        kind_fields.follow_suggestion(form)
    is_answered = question and question.id in questions.answered_ids(
        context.session(), question.quiz
    )
    if question and is_answered:
        form["points"] = number_text(question.points)
    return render_template(
        "quizzes/question.html",
        quiz=quiz,
        question=question,
        stored=stored,
        sharing=questions.sharing_passage(question) if question else [],
        passages=_passages_on_offer(quiz, question) if quiz else [],
        form=form,
        ideas=question_fields.idea_rows(form),
        wrong_answers=question_fields.wrong_answer_rows(form),
        options=kind_fields.option_rows(form),
        line=kind_fields.line_of(form),
        languages=sorted(NAMES, key=NAMES.__getitem__),
        is_answered=is_answered,
        warning=_warning_of(form),
        **more,
    )


def _passages_on_offer(quiz: Quiz, question: Question | None) -> list[Question]:
    """The first question with each passage that this one does not have."""
    firsts = {
        each.wording.passage: each
        for each in reversed(questions.questions_of(context.session(), quiz))
    }
    own = question.wording.passage if question else ""
    return [each for passage, each in reversed(firsts.items()) if passage not in ("", own)]


def _warning_of(form: Fields) -> str:
    try:
        values = question_fields.read_question(form)
    except BadField:
        return ""
    return step_warning(values.ideas, values.step, values.points)


def _handle(quiz: Quiz | None, question: Question | None) -> ResponseReturnValue:
    if quiz:
        operations.require_may_change(context.session(), context.actor(), quiz)
    return handle_form(partial(_save, quiz, question), quiz, question)


def handle_form(
    save: Callable[[Fields], ResponseReturnValue],
    quiz: Quiz | None = None,
    question: Question | None = None,
    banked: BankQuestion | None = None,
    **shown: Any,
) -> ResponseReturnValue:
    """Every button posts the whole form. The script takes what it needs from the reply."""
    session, actor = context.session(), context.actor()
    page: Callable[..., str] = partial(question_page, quiz, question, banked=banked, **shown)
    if request.method != "POST":
        return page()

    form = request.form.copy()
    kind_fields.follow_suggestion(form)
    try:
        match form.get("action"):
            case "refresh":
                return page(form)
            case "suggest":
                reference = checked_references(form.getlist("reference"))[0]
                question_fields.add_suggestions(form, suggest_ideas(reference))
                return page(form)
            case "try":
                values = _read_values(form)
                text = "\n".join(form.getlist("tried_option")) or form.get("answer", "")
                tried = start_trial(
                    session, actor, context.course(), values, text, quiz=quiz, question=question
                )
                return page(form, trial=tried)
            case _:
                return save(form)
    except NotFound:
        raise
    except Refusal as refusal:
        session.rollback()
        shows_theirs = isinstance(refusal, Conflict)
        if shows_theirs and (stored := question or banked):
            form["seen"] = questions.version_of(stored)
        return page(form, error=refusal, shows_theirs=shows_theirs), refusal.status


def _read_values(form: Fields) -> QuestionValues:
    values = question_fields.read_question(form)
    if not form.get("passage_of"):
        return values
    return values.with_passage_of(
        QuestionValues.of(fetch(Question, form.get("passage_of", type=int)))
    )


def _save(quiz: Quiz | None, question: Question | None, form: Fields) -> ResponseReturnValue:
    session, actor, action = context.session(), context.actor(), form.get("action")
    quiz = quiz or operations.create_quiz(
        session, actor, context.course(), form.get("title", ""), form.get("purpose")
    )
    after: dict[str, Any] = {}
    if question:
        values, seen = _read_values(form), form.get("seen", "")
        is_for_all = (
            form.get("for_all_sharing") and values.passage.strip() and not form.get("passage_of")
        )
        sharing = questions.sharing_passage(question) if is_for_all else []
        before = QuestionValues.of(question)
        is_changed = questions.edit_question(session, actor, question, values, seen=seen)
        if before.with_passage_of(QuestionValues.of(question)) != before:
            questions.spread_passage(session, actor, question, sharing)
        context.notify("Question saved." if is_changed else "Nothing was changed.")
        after = {"edited": question.id if is_changed else None}
    else:
        values = _read_values(form)
        question = questions.add_question(session, actor, quiz, values)
        notice = f"Question {quiz.questions.index(question) + 1} added."
        if not (values.ideas or values.wrong_answers) and Rubric.of(question.wording):
            notice += " It has the rubric of the same question in another quiz."
        context.notify(notice)

    match action:
        case "place":
            # 307 keeps the request a post, so saving and placing are one step.
            return redirect(url_for("placing.place", quiz=quiz), 307)
        case "check":
            return redirect(url_for("question_check.question", question=question), 303)
        case "draft":
            return redirect(url_for("proposals.start", question=question), 307)
        case "another":
            return redirect(url_for(".new", quiz=quiz), 303)
    return redirect(url_for("quizzes.edit", quiz=quiz, **after), 303)
