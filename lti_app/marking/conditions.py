"""Where an answer stands, in SQL, so that thousands can be counted without being loaded."""

from typing import Any

from sqlalchemy import ColumnElement, Select, Text, cast, exists, or_, select
from sqlalchemy.orm import aliased

from grader.types import UNJUDGED_REASONS
from lti_app.models import Answer, Assessment, PulledOut


def is_unjudged(assessment: type[Assessment]) -> ColumnElement[bool]:
    reasons = cast(assessment.reasons, Text)
    return or_(*(reasons.contains(f'"{reason}"') for reason in sorted(UNJUDGED_REASONS)))


Latest = aliased(Assessment)
_reasons = cast(Latest.reasons, Text)

UNMARKED = Answer.mark_id.is_(None)
PULLED_OUT = exists().where(
    PulledOut.question_id == Answer.question_id, PulledOut.text_hash == Answer.text_hash
)
UNJUDGED = is_unjudged(Latest)
# The grader gives a pulled-out answer its group's mark, which is what the marker doubted.
NEEDS_A_PERSON = UNMARKED & ((_reasons != "[]") | PULLED_OUT)
# It is certain only of blanks and where it repeats a teacher. Those would flatter the sample.
CONFIDENT = UNMARKED & (_reasons == "[]") & ~PULLED_OUT & (Latest.confidence < 1)


def select_answers(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """A query in which the conditions above can be used."""
    return select(*columns).select_from(Answer).outerjoin(Latest, Answer.latest_id == Latest.id)
