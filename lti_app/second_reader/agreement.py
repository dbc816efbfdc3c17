"""How often each reader has agreed with the teachers' marks."""

from dataclasses import dataclass

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from lti_app.grades.opinions import IS_OF_ANSWER
from lti_app.models import Answer, Assessment, Mark, Opinion, Question, Quiz

# Two marks agree if they are closer than this share of the points.
TOLERANCE = 0.25


@dataclass(frozen=True)
class Agreement:
    """Over the marked answers that both readers judged, with one model as the second."""

    model: str
    marks: int
    local: int
    second: int


def agreements(session: Session, *conditions: ColumnElement[bool]) -> list[Agreement]:
    """The conditions may be on Quiz. A mark counts once, however far it spread."""
    newest = select(func.max(Opinion.id)).where(IS_OF_ANSWER, Opinion.mark.is_not(None))
    newest = newest.correlate(Answer)
    rows = session.execute(
        select(Mark.share, Assessment, Opinion.model, Opinion.mark)
        .select_from(Answer)
        .join(Answer.mark)
        .join(Assessment, Answer.latest_id == Assessment.id)
        .join(Opinion, Opinion.id == newest.scalar_subquery())
        .join(Question, Answer.question_id == Question.id)
        .join(Quiz)
        .where(~Mark.personal, Mark.source_id.is_(None), *conditions)
        # An assessment that was made after the mark only repeats it.
        .where(Assessment.created_at <= Mark.created_at)
    )
    by_model: dict[str, list[tuple[bool, bool]]] = {}
    for share, assessment, model, second in rows:
        if assessment.judged and second is not None:
            local = assessment.mark if assessment.local_mark is None else assessment.local_mark
            agreed = abs(local - share) < TOLERANCE, abs(second - share) < TOLERANCE
            by_model.setdefault(model, []).append(agreed)
    return [
        Agreement(model, len(pairs), sum(a for a, _ in pairs), sum(b for _, b in pairs))
        for model, pairs in sorted(by_model.items())
    ]
