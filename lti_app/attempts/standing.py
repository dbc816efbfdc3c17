"""Where a student stands in a quiz, which all of their pages show."""

from typing import Any

from sqlalchemy.orm import Session

from lti_app.appeals.operations import appeals_on
from lti_app.attempts.drafts import may_start_from_last
from lti_app.attempts.news import Appeals, news_for
from lti_app.attempts.report import seen_total
from lti_app.attempts.submitting import attempt_from_draft, current_draft
from lti_app.core.clock import now
from lti_app.core.tokens import hash_token
from lti_app.grades.terms import (
    awaits_start,
    further_attempts,
    is_late,
    is_out_of_time,
    terms_for,
    why_closed,
)
from lti_app.grades.totals import counting_attempt
from lti_app.models import Participant


def appeals_of(session: Session, participant: Participant) -> Appeals:
    answers = [answer for attempt in participant.attempts for answer in attempt.answers]
    return appeals_on(session, answers) if answers else {}


def standing_of(participant: Participant, appeals: Appeals) -> dict[str, Any]:
    """For a template. Call `note_seen` first."""
    return {
        "quiz": participant.quiz,
        "terms": terms_for(participant),
        "left": further_attempts(participant),
        "awaits_start": awaits_start(participant),
        "may_start_from_last": may_start_from_last(participant),
        "closed": why_closed(participant),
        "past": [(each, seen_total(each), is_late(each)) for each in participant.attempts],
        "has_zero": participant.zeroed and not participant.attempts,
        "counting": counting_attempt(participant),
        "news": news_for(participant, appeals),
        "now": now(),
    }


def is_answering(session: Session, participant: Participant) -> bool:
    """Whether they have begun an attempt that they can still submit."""
    if participant.started_at and awaits_start(participant):
        return not is_out_of_time(participant)
    if why_closed(participant):
        return False
    if participant.started_at:
        return True
    draft = current_draft(session, participant)
    has_text = draft is not None and any(map(str.strip, draft.texts.values()))
    return has_text or attempt_from_draft(participant) is not None


def storage_key(participant: Participant, number: int) -> str:
    """Names one student's draft in a browser that others may use too."""
    return "draft:" + hash_token(f"{participant.quiz.key}:{participant.student.lms_id}:{number}")
