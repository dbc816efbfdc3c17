"""Reusable comments: every line that markers have written on a question's answers."""

from collections import Counter

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.models import Answer, Mark, Question

MAX_OFFERED = 15


def reusable_comments(session: Session, question: Question) -> list[str]:
    """The commonest, in the order they were first written, so that each keeps its key."""
    comments = session.scalars(
        select(Mark.comment)
        .select_from(Answer)
        .join(Answer.mark)
        .where(Answer.question_id == question.id, Mark.comment != "")
        .where(Mark.source_id.is_(None), ~Mark.personal)
        .order_by(Mark.id)
    )
    uses = Counter(line for text in comments for line in map(str.strip, text.split("\n")) if line)
    # Of those used equally often the newest stay, or a new comment could never be reused.
    offered = sorted(uses, key=uses.__getitem__)[-MAX_OFFERED:]
    return [line for line in uses if line in offered]
