"""Where an answer stands in the marking queue, in SQL, so that thousands can be counted."""

from typing import Any

from sqlalchemy import Select, select

from lti_app.grades.conditions import UNMARKED, Latest, has_reasons
from lti_app.models import Answer

# It is certain only of blanks and where it repeats a teacher. Those would flatter the sample.
CONFIDENT = UNMARKED & ~has_reasons(Latest) & ~Answer.pulled_out & (Latest.confidence < 1)


def select_answers(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """A query in which the conditions above can be used."""
    return select(*columns).select_from(Answer).outerjoin(Latest, Answer.latest_id == Latest.id)
