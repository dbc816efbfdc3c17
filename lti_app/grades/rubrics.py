"""A question's rubric, the ticks on its answers, and the marks that an edit to it outdates."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.scoring.rubric import WHOLE, Item, Rubric
from grader.types import Verdict
from lti_app.models import Answer, Assessment, Mark, Question, Wording

# By key, for each item that the rubric had when the mark was given.
Ticks = Mapping[str, bool]


def rubric_of(wording: Wording) -> Rubric | None:
    """None where there is nothing to tick."""
    if wording.kind.is_final or not (wording.ideas or wording.wrong_answers):
        return None
    return Rubric.of(wording.for_grader())


def ticked_keys(ticks: Ticks | None) -> set[str]:
    return {key for key, is_ticked in (ticks or {}).items() if is_ticked}


def suggested_keys(assessment: Assessment) -> set[str]:
    """The items that the grader ticked."""
    rubric = Rubric.of(assessment.wording.for_grader())
    found = {each["idea"] for each in assessment.findings if each["verdict"] == Verdict.FOUND}
    if assessment.wording.ideas:
        ideas = {idea.key for idea in rubric.ideas if idea.text in found}
    else:
        ideas = {WHOLE} if found and len(found) == len(assessment.findings) else set()
    return ideas | set(assessment.mistakes)


def share_of(rubric: Rubric | None, ticks: Ticks) -> float | None:
    """What the ticks earn today. None once all the ideas that their marker weighed have gone."""
    if rubric is None or not any(idea.key in ticks for idea in rubric.ideas):
        return None
    return rubric.mark(ticked_keys(ticks))


def revised_share(rubric: Rubric | None, mark: Mark) -> float | None:
    share = share_of(rubric, mark.ticks or {})
    return None if share is None or isclose(share, mark.share, abs_tol=1e-6) else share


def revise_marks(session: Session, question: Question) -> None:
    """Call after an edit, holding the quiz's lock. The new shares wait for a confirmed regrade.

    Marks that were replaced are revised too, as an undo would bring them back.
    """
    rubric = rubric_of(question.wording)
    ticked = select(Mark).join(Mark.answer).where(Answer.question_id == question.id)
    for mark in session.scalars(ticked.where(Mark.ticks.is_not(None), Mark.undone_at.is_(None))):
        mark.revised_share = revised_share(rubric, mark)


def feedback_of(wording: Wording) -> dict[str, str]:
    """By key: what to tell a student who misses an idea, or who makes a mistake."""
    texts = [idea["hint"] for idea in wording.ideas] or [""]
    texts += [wrong["feedback"] for wrong in wording.wrong_answers]
    items = Rubric.of(wording.for_grader()).items
    return {item.key: text for item, text in zip(items, texts, strict=True)}


def ticked_items(wording: Wording, mark: Mark) -> list[tuple[Item, bool]]:
    """Each of today's items that the marker weighed, with its tick. A plain number has none."""
    rubric, ticks = rubric_of(wording), mark.ticks or {}
    if rubric is None or share_of(rubric, ticks) is None:
        return []
    return [(item, ticks[item.key]) for item in rubric.items if item.key in ticks]


def rubric_rows(wording: Wording, points: float) -> list[dict[str, Any]]:
    """The rubric as plain data in points, for an export. A mark's `ticks` name these keys."""
    rubric, feedback = rubric_of(wording), feedback_of(wording)
    return [
        {
            "key": item.key,
            "kind": "mistake" if item.is_mistake else "idea",
            "text": item.text,
            "points": round(item.share * points, 6) * (-1 if item.is_mistake else 1) or 0.0,
            "cap": None if item.cap is None else round(item.cap * points, 6),
            "feedback": feedback[item.key],
        }
        for item in (rubric.items if rubric else ())
    ]
