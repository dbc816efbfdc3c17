"""Storing what the grader said, and deciding whether it applies."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import insert, select
from sqlalchemy.orm import Session, joinedload

from grader import types
from lti_app.db.actor import Actor
from lti_app.db.rows import update_together
from lti_app.grades.history import record, record_all
from lti_app.models import Answer, Assessment

FAILED = types.Assessment(
    label=types.Label.NON_DOMAIN,
    mark=0.0,
    expected_mark=0.0,
    confidence=0.0,
    reasons=(types.Reason.ERROR,),
    findings=(),
    feedback="",
    model_version="none",
)


def to_row(result: types.Assessment, wording_id: int) -> Assessment:
    return Assessment(**to_columns(result, wording_id))


def insert_rows(
    session: Session,
    results: Mapping[str, types.Assessment],
    wording_id: int,
    seconds: float | None = None,
) -> dict[str, Assessment]:
    """Store many in one statement. Both they and their rows are by the hash of the text."""
    rows = [
        to_columns(result, wording_id) | {"text_hash": text_hash, "seconds": seconds}
        for text_hash, result in results.items()
    ]
    statement = insert(Assessment).returning(Assessment).execution_options(render_nulls=True)
    return {row.text_hash: row for row in session.scalars(statement, rows)} if rows else {}


def to_columns(result: types.Assessment, wording_id: int) -> dict[str, Any]:
    figures = {"expected_mark": result.expected_mark, "confidence": result.confidence}
    return figures | _verdict(result, wording_id)


def says_the_same(row: Assessment | None, result: types.Assessment, wording_id: int) -> bool:
    """Whether the two differ in nothing but their unrounded figures."""
    return row is not None and all(
        getattr(row, name) == value for name, value in _verdict(result, wording_id).items()
    )


def _verdict(result: types.Assessment, wording_id: int) -> dict[str, Any]:
    return {
        "wording_id": wording_id,
        "label": result.label,
        "mark": result.mark,
        "reasons": [reason.value for reason in result.reasons],
        "findings": [
            {"idea": f.idea, "verdict": f.verdict.value, "spans": _lists(f.spans), "sure": f.sure}
            for f in result.findings
        ],
        "false_spans": _lists(result.false_spans),
        "remarks": [
            {"sentence": remark.sentence.name, "values": dict(remark.values)}
            for remark in result.remarks
        ],
        "feedback": "" if result.remarks else result.feedback,
        "model_version": result.model_version,
        "cause": result.cause,
        "local_mark": result.local_mark,
        "mistakes": list(result.mistakes),
    }


def _lists(spans: Sequence[tuple[int, int]]) -> list[list[int]]:
    return [list(span) for span in spans]


def offer(session: Session, answer: Answer, assessment: Assessment) -> None:
    """Keep the assessment as the newest, and apply it unless that takes a confirmed regrade.

    Either way, the caller settles the gradebook.
    """
    assessment.text_hash = answer.text_hash
    answer.latest = assessment
    if _applies_by_itself(answer, assessment):
        apply_latest(session, answer)


def load_answers(session: Session, answer_ids: Sequence[int]) -> Sequence[Answer]:
    """With all that `offer_all` reads."""
    query = select(Answer).where(Answer.id.in_(answer_ids)).order_by(Answer.id)
    return session.scalars(query.options(joinedload(Answer.attempt))).all()


def offer_all(session: Session, offers: Mapping[Answer, Assessment]) -> None:
    """Like `offer`, in the same few statements for any number. The assessments are stored."""
    events = {}
    with session.no_autoflush:
        for answer, assessment in offers.items():
            answer.latest = assessment
            if _applies_by_itself(answer, assessment) and (description := _apply(answer)):
                events[answer] = description
    update_together([*offers], "latest_id", "assessment_id")
    record_all(session, events)


def _applies_by_itself(answer: Answer, assessment: Assessment) -> bool:
    if (applied := answer.assessment) is None or answer.grade is None:
        return True
    is_new_model = applied.model_version != assessment.model_version
    is_moved_by_new_model = is_new_model and applied.mark != assessment.mark
    return assessment.judged and not (answer.is_seen or is_moved_by_new_model)


def apply_latest(session: Session, answer: Answer, actor: Actor | None = None) -> None:
    """Make the newest assessment the applied one. The caller settles the gradebook."""
    if description := _apply(answer):
        record(session, answer, description, actor)


def _apply(answer: Answer) -> str | None:
    """Returns the line for the grade's history, if it needs one."""
    assert answer.latest
    is_first, before = answer.assessment is None, answer.grade
    answer.assessment = answer.latest
    if not is_first and answer.grade == before:
        return None
    verb = "Assessed" if is_first else "Regraded"
    if not answer.latest.judged:
        verb = "Could not be judged"
    return f"{verb} by model {answer.latest.model_version}"
