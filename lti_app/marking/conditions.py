"""Selecting answers beside their newest assessments, so that thousands can be counted."""

from typing import Any

from sqlalchemy import Select, select

from lti_app.grades.conditions import Latest
from lti_app.models import Answer


def select_answers(*columns: Any) -> "Select[*tuple[Any, ...]]":
    """A query in which the conditions on `Latest` can be used."""
    return select(*columns).select_from(Answer).outerjoin(Latest, Answer.latest_id == Latest.id)
