"""What the marking pages show, and the addresses that lead from one to the next."""

from collections.abc import Collection, Sequence
from typing import Any

from flask import render_template, request, url_for

from lti_app.grades.marks import may_replace
from lti_app.grades.rubrics import Rubric, suggested_keys, ticked_keys
from lti_app.marking import groups, markers, turns
from lti_app.marking.browsing import FILTERS, Listing
from lti_app.marking.comments import comments_on_like_answers, reusable_comments
from lti_app.marking.decisions import Clash
from lti_app.marking.plans import assessment_when_drawn
from lti_app.marking.progress import progress_of
from lti_app.marking.steps import steps_of
from lti_app.models import Answer, Question, Quiz
from lti_app.web import context

_MAX_SEARCH_LENGTH = 200


def path() -> dict[str, Any]:
    """The query that says what the marker is working through: a scope of the queue, or a list."""
    return {name: request.args[name] for name in ("scope", "show", "q") if request.args.get(name)}


def listing(question: Question) -> Listing:
    show = request.args.get("show", "")
    search = request.args.get("q", "").replace("\0", "").strip()[:_MAX_SEARCH_LENGTH]
    preferences = markers.preferences_of(context.session(), context.actor())
    return Listing(
        question,
        show if show in FILTERS else "all",
        search,
        not preferences.hides_names,
        context.actor().reach,
    )


def next_in_queue(
    quiz: Quiz, question: Question | None, default: turns.Scope = turns.Scope.NEEDED
) -> str:
    scope = next((s for s in turns.Scope if s == request.args.get("scope")), default)
    if answer_id := turns.serve(context.session(), context.actor(), quiz, question, scope):
        return url_for("marking.answer", answer=answer_id, **path())
    if question := question or next(iter(quiz.questions), None):
        return url_for("marking.done", question=question)
    return url_for("marking.index", quiz=quiz)


def next_after(answer: Answer, seen_hashes: Collection[str]) -> str:
    question = answer.question
    if "show" not in path():
        return next_in_queue(question.quiz, question)
    if answer_id := listing(question).after(context.session(), answer, seen_hashes):
        return url_for("marking.answer", answer=answer_id, **path())
    return url_for("marking.answers", question=question, **path())


def render(template: str, question: Question, answer: Answer | None = None, **values: Any) -> str:
    """A page in the frame that all of a question's marking pages share."""
    session, actor, quiz = context.session(), context.actor(), question.quiz
    if answer and "show" in path():
        previous_id = listing(question).before(session, answer)
    else:
        previous_id = turns.served_before(session, actor, quiz, answer)
    last = groups.last_mark(session, actor, quiz)
    return render_template(
        f"marking/{template}.html",
        quiz=quiz,
        question=question,
        answer=answer,
        progress=progress_of(session, quiz),
        preferences=markers.preferences_of(session, actor),
        path=path(),
        previous_id=previous_id,
        last=last,
        last_covers=last and groups.count_covered(session, last),
        last_check=last and assessment_when_drawn(session, last.answer) and last.answer.latest,
        **values,
    )


def render_answer(
    answer: Answer,
    *,
    shown: Sequence[Answer] = (),
    is_selection: bool = False,
    error: str = "",
    clash: Clash | None = None,
    unsaved_comment: str = "",
) -> str:
    """`shown` has a selection's wordings, or brings back those posted, however they regrouped."""
    session, actor = context.session(), context.actor()
    mark, assessment = answer.mark, answer.latest
    alone = "alone" in request.args or bool(not shown and mark and mark.personal)
    if shown:
        members = groups.members_of(session, shown, alone=alone, reach=actor.reach)
    else:
        members = groups.group_of(session, answer, alone=alone, reach=actor.reach)
    at_stake = clash.answers if clash else [answer]
    # Shown the grader's mark, a marker would tend to agree with it.
    is_blind = not (mark or is_selection) and assessment_when_drawn(session, answer) is not None
    if is_blind or is_selection:
        mark = assessment = None
    ticked = (
        ticked_keys(mark.ticks) if mark else suggested_keys(assessment) if assessment else set()
    )
    # In a random check, a like answer's comment would give the grader's view away.
    apt = comments_on_like_answers(session, answer) if assessment else []
    return render(
        "answer",
        answer.question,
        answer,
        mark=mark,
        assessment=assessment,
        members=members,
        alone=alone,
        has_identical=groups.has_identical(session, answer),
        is_blind=is_blind,
        is_selection=is_selection,
        may_change=(is_selection and not clash)
        or all(may_replace(actor, each.mark) for each in at_stake if each.mark),
        steps=steps_of(answer.question),
        rubric=Rubric.of(answer.question.wording),
        ticked=set(request.form.getlist("tick")) if error else ticked,
        added_key=request.args.get("added"),
        comments=list(dict.fromkeys([*reusable_comments(session, answer.question), *apt])),
        apt_comments=apt,
        error=error,
        clash=clash,
        unsaved_comment=unsaved_comment,
    )
