"""Keeps the verdicts on marked answers' ideas, which only Insight reads."""

from collections.abc import Mapping

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader import types
from lti_app.db.rows import insert_those_absent
from lti_app.models import Answer, MarkedVerdicts, Question


def store_verdicts(
    session: Session, question: Question, wording_id: int, results: Mapping[str, types.Assessment]
) -> None:
    """`results` are by the answer's text. The caller holds the quiz's lock."""
    marked = session.execute(
        select(Answer.id, Answer.text, MarkedVerdicts.wording_id, MarkedVerdicts.verdicts)
        .outerjoin(MarkedVerdicts)
        .where(Answer.question_id == question.id, Answer.mark_id.is_not(None))
    )
    rows = []
    for answer_id, text, *stored in marked:
        if (result := results.get(text)) and types.Reason.ERROR not in result.reasons:
            verdicts = {finding.idea: finding.verdict.value for finding in result.findings}
            if stored != [wording_id, verdicts]:
                rows.append(
                    {"answer_id": answer_id, "wording_id": wording_id, "verdicts": verdicts}
                )
    if rows:
        changed = MarkedVerdicts.answer_id.in_([row["answer_id"] for row in rows])
        session.execute(delete(MarkedVerdicts).where(changed))
        insert_those_absent(session, MarkedVerdicts, rows)
