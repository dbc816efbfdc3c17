"""Stores an attempt, however it arrived."""

import hashlib
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy.orm import Session

from lti_app.clock import now
from lti_app.deliveries.owing import settle
from lti_app.grades.marks import inherit_marks
from lti_app.models import Answer, Attempt, Participant, Wording
from lti_app.queue import Queue, wake


def add_attempt(
    session: Session,
    participant: Participant,
    answers: Sequence[tuple[Wording, str]],
    *,
    submission_key: str,
    submitted_at: datetime | None = None,
    in_background: bool = False,
) -> Attempt:
    """Store answers for grading. The caller holds the quiz's lock and has checked the terms."""
    attempt = Attempt(
        number=len(participant.attempts) + 1,
        submission_key=submission_key,
        submitted_at=submitted_at or now(),
        answers=[
            Answer(
                question_id=wording.question_id,
                wording_id=wording.id,
                text=text,
                text_hash=_text_hash(text),
                grading_due_at=now(),
                in_background=in_background,
            )
            for wording, text in answers
        ],
    )
    participant.attempts.append(attempt)
    session.flush()
    inherit_marks(session, attempt.answers)
    settle(session, participant)
    wake(session, Queue.GRADING)
    return attempt


def _text_hash(text: str) -> str:
    # Trailing space is invisible and moves no highlight. Case can matter: Co is not CO.
    return hashlib.sha256(text.rstrip().encode()).hexdigest()
