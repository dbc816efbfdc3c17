from dataclasses import replace
from math import nan
from typing import Any

from flask import redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from sqlalchemy import func

from lti_app.core.errors import Refusal
from lti_app.core.form_input import parse_number
from lti_app.core.formatting import counted
from lti_app.core.roles import Permission
from lti_app.grades.conditions import UNJUDGED, counted_answers
from lti_app.grades.settling import edited_in_lms
from lti_app.models import Question, Quiz, Scoring
from lti_app.quizzes.values import MAX_POINTS, MIN_POINTS
from lti_app.regrades import regrading
from lti_app.regrades.previews import Preview
from lti_app.regrades.scoring import Rescoring, apply_scoring
from lti_app.web import context
from lti_app.web.access import allow, launch_blueprint
from lti_app.web.paging import Page, requested_page

blueprint = launch_blueprint("regrades")


@blueprint.get("/quizzes/<row:quiz>/regrade")
@allow(Permission.MANAGE)
def preview(quiz: Quiz) -> str:
    return _regrade_page(quiz, may_wait="page" not in request.args)


@blueprint.post("/quizzes/<row:quiz>/regrade")
@allow(Permission.MANAGE)
def apply(quiz: Quiz) -> ResponseReturnValue:
    try:
        count = regrading.apply_regrade(
            context.session(),
            context.actor(),
            quiz,
            digest=request.form.get("digest", ""),
            only_rises=request.form.get("apply") != "all",
            confirmed="confirmed" in request.form,
        )
    except Refusal as refusal:
        context.session().rollback()
        return _regrade_page(quiz, may_wait=False, error=str(refusal)), refusal.status
    context.notify(f"Regraded {counted(count, 'answer')}." if count else "No grade changed.")
    return redirect(url_for("results.overview", quiz=quiz), 303)


@blueprint.post("/quizzes/<row:quiz>/regrade/assess")
@allow(Permission.MANAGE)
def assess_again(quiz: Quiz) -> ResponseReturnValue:
    regrading.assess_again(context.session(), context.actor(), quiz)
    return redirect(url_for(".preview", quiz=quiz), 303)


def _regrade_page(quiz: Quiz, *, may_wait: bool, error: str = "") -> str:
    session = context.session()
    at_work = regrading.questions_at_work(session, quiz)
    # A preview never changes under the teacher's hand: until it is ready, progress stands in.
    regrade = None if at_work and may_wait else regrading.Regrade(session, quiz)
    return render_template(
        "regrades/preview.html",
        quiz=quiz,
        at_work=at_work,
        regrade=regrade,
        listed=_listed(regrade.preview if regrade else None),
        unjudged=session.scalar(counted_answers(quiz, func.count()).where(UNJUDGED)),
        edited=edited_in_lms(session, quiz),
        error=error,
    )


def _listed(preview: Preview | None) -> Page[Any]:
    """The students on the page in view."""
    page: Page[Any] = requested_page(preview.participant_ids(context.session()) if preview else [])
    return replace(page, items=preview.changes(context.session(), page.items)) if preview else page


@blueprint.get("/questions/<row:question>/scoring")
@allow(Permission.MANAGE)
def scoring(question: Question) -> ResponseReturnValue:
    return _scoring_page(question)


@blueprint.post("/questions/<row:question>/scoring")
@allow(Permission.MANAGE)
def change_scoring(question: Question) -> ResponseReturnValue:
    try:
        done = apply_scoring(
            context.session(),
            context.actor(),
            question,
            *_chosen(),
            digest=request.form.get("digest", ""),
            confirmed="confirmed" in request.form,
        )
    except Refusal as refusal:
        context.session().rollback()
        return _scoring_page(question, refusal)
    context.notify(f"{done}.")
    return redirect(url_for("results.overview", quiz=question.quiz), 303)


def _chosen() -> tuple[Scoring, float]:
    if request.values.get("scoring") not in list(Scoring):
        raise Refusal("Choose how the question is scored.")
    points = parse_number(request.values.get("points", ""))
    # NaN fails the test of a range, which words the refusal.
    return Scoring(request.values["scoring"]), nan if points is None else points


def _scoring_page(question: Question, refusal: Refusal | None = None) -> ResponseReturnValue:
    rescoring = None
    if "scoring" in request.values:
        try:
            rescoring = Rescoring(context.session(), question, *_chosen())
        except Refusal as bad_choice:
            refusal = bad_choice
    page = render_template(
        "regrades/scoring.html",
        quiz=question.quiz,
        question=question,
        rescoring=rescoring,
        listed=_listed(rescoring.preview if rescoring else None),
        edited=edited_in_lms(context.session(), question.quiz),
        min_points=MIN_POINTS,
        max_points=MAX_POINTS,
        error=str(refusal or ""),
    )
    return page, refusal.status if refusal else 200
