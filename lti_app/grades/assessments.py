"""Storing what the grader said, and deciding whether it applies."""

from typing import Any

from sqlalchemy.orm import Session

from grader import types
from lti_app.db.actor import Actor
from lti_app.grades.history import record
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
    return Assessment(
        expected_mark=result.expected_mark,
        confidence=result.confidence,
        **_verdict(result, wording_id),
    )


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
            {"idea": f.idea, "verdict": f.verdict.value, "spans": [list(s) for s in f.spans]}
            for f in result.findings
        ],
        "feedback": result.feedback,
        "model_version": result.model_version,
        "cause": result.cause,
        "local_mark": result.local_mark,
    }


def offer(session: Session, answer: Answer, assessment: Assessment) -> None:
    """Keep the assessment as the newest, and apply it unless that takes a confirmed regrade.

    Either way, the caller settles the gradebook.
    """
    assessment.text_hash = answer.text_hash
    answer.latest = assessment
    if (applied := answer.assessment) and answer.grade is not None:
        is_new_model = applied.model_version != assessment.model_version
        is_moved_by_new_model = is_new_model and applied.mark != assessment.mark
        if answer.attempt.seen_at or is_moved_by_new_model or not assessment.judged:
            return
    apply_latest(session, answer)


def apply_latest(session: Session, answer: Answer, actor: Actor | None = None) -> None:
    """Make the newest assessment the applied one. The caller settles the gradebook."""
    assert answer.latest
    is_first, before = answer.assessment is None, answer.grade
    answer.assessment = answer.latest
    if is_first or answer.grade != before:
        verb = "Assessed" if is_first else "Regraded"
        if not answer.latest.judged:
            verb = "Could not be judged"
        record(session, answer, f"{verb} by model {answer.latest.model_version}", actor)
