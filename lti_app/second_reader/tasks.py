"""The second reader's worker: gets the opinions that are due."""

from typing import Any

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.types import Reason
from lti_app.core.clock import now
from lti_app.core.settings import ReaderSettings
from lti_app.db.database import Database
from lti_app.grades.conditions import has_reason
from lti_app.grades.opinions import is_asked_about, wording_read
from lti_app.models import Answer, Assessment, Attempt, Mark, Opinion
from lti_app.second_reader.client import client_for
from lti_app.second_reader.dispatch import claim, drop, fulfil
from lti_app.second_reader.prompt import PROMPT_VERSION, ask_opinion

MAX_EXAMPLES = 4
MAX_EXAMPLE_CHARACTERS = 1_000


def ask_next(database: Database, reader: ReaderSettings) -> bool:
    """Get one opinion. Returns whether any was due."""
    with database() as session:
        lease = claim(session, reader, Opinion, ~Opinion.in_background)
        if lease is None:
            return False
        opinion = lease.row
        # Checked as it leaves, since the quiz may have been switched off or the student erased.
        question, wording = opinion.question, opinion.wording
        text = session.scalar(
            select(Answer.text)
            .filter_by(question_id=question.id, text_hash=opinion.text_hash)
            .join(Answer.attempt)
            .where(Attempt.may_be_sent)
            .limit(1)
        )
        if text is None or not is_asked_about(question) or wording is not wording_read(question):
            drop(session, lease)
            return True
        examples = _examples(session, opinion)

        def ask() -> dict[str, Any]:
            mark, findings = ask_opinion(client_for(reader), wording, text.rstrip(), examples)
            said_by = {"model": reader.model, "prompt_version": PROMPT_VERSION}
            return {"mark": mark, "findings": findings, "weighing_due_at": now(), **said_by}

        fulfil(session, lease, ask)
    return True


def _examples(session: Session, opinion: Opinion) -> list[tuple[str, float]]:
    """A few of the teacher's marks, as unlike each other as there are."""
    marked = session.execute(
        select(Answer.text, Mark.share)
        .join(Answer.mark)
        .join(Answer.attempt)
        .join(Assessment, Answer.latest_id == Assessment.id)
        .where(Answer.question_id == opinion.question_id, Attempt.may_be_sent)
        .where(~Mark.personal, Mark.source_id.is_(None))
        # Shown the teacher's mark for this very text, it would agree without having earned it.
        .where(Answer.text_hash != opinion.text_hash)
        .where(func.length(Answer.text).between(1, MAX_EXAMPLE_CHARACTERS))
        # One student's note to the marker must not be read with another's answer.
        .where(~has_reason(Assessment, Reason.SUSPECTED_TRICK))
        .order_by(Mark.share, Mark.id)
    ).all()
    steps = range(MAX_EXAMPLES) if marked else ()
    places = {round(step * (len(marked) - 1) / (MAX_EXAMPLES - 1)) for step in steps}
    return [(marked[place].text, marked[place].share) for place in sorted(places)]
