"""Keeps the verdicts on marked answers' ideas, which only Insight reads."""

from collections.abc import Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader import types
from lti_app.models import Answer, MarkedVerdicts, Question


def store_verdicts(
    session: Session, question: Question, wording_id: int, results: Mapping[str, types.Assessment]
) -> None:
    """`results` are by the answer's text. The caller holds the quiz's lock."""
    marked = session.execute(
        select(Answer.id, Answer.text, MarkedVerdicts)
        .outerjoin(MarkedVerdicts)
        .where(Answer.question_id == question.id, Answer.mark_id.is_not(None))
    )
    for answer_id, text, row in marked.all():
        if (result := results.get(text)) and types.Reason.ERROR not in result.reasons:
            row = row or MarkedVerdicts(answer_id=answer_id)
            row.wording_id = wording_id
            row.verdicts = {finding.idea: finding.verdict.value for finding in result.findings}
            session.add(row)
