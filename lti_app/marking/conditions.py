"""Where an answer stands in the marking queue, in SQL, so that thousands can be counted."""

from typing import Any

from sqlalchemy import Select, exists, select

from lti_app.grades.conditions import UNMARKED, Latest, has_reasons
from lti_app.models import Answer, PulledOut

PULLED_OUT = exists().where(
    PulledOut.question_id == Answer.question_id, PulledOut.text_hash == Answer.text_hash
)
# The grader gives a pulled-out answer its group's mark, which is what the marker doubted.
NEEDS_A_PERSON = UNMARKED & (has_reasons(Latest) | PULLED_OUT)
# It is certain only of blanks and where it repeats a teacher. Those would flatter the sample.
CONFIDENT = UNMARKED & ~has_reasons(Latest) & ~PULLED_OUT & (Latest.confidence < 1)


def select_answers(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """A query in which the conditions above can be used."""
    return select(*columns).select_from(Answer).outerjoin(Latest, Answer.latest_id == Latest.id)
