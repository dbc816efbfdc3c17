"""A delivery, as each LMS wants to be told it."""

import re
from typing import Any

from grader.text.html import html_to_text
from lti_app.core.settings import Settings
from lti_app.lti.message import CANVAS, MOODLE
from lti_app.lti.services import Result, Score
from lti_app.models import Delivery

_CANVAS_SUBMISSION = "https://canvas.instructure.com/lti/submission"
_EDITOR_HTML = re.compile(r"\s*<(p|div|ul|ol|table|pre|blockquote|h[3-5])[\s>].*>\s*", re.DOTALL)


def score_for(settings: Settings, delivery: Delivery, found: Result, *, is_new: bool) -> Score:
    """`found` is what the gradebook holds. `is_new` says that the LMS has not had this attempt."""
    participant, attempt = delivery.participant, delivery.attempt
    product = participant.quiz.course.institution.product
    extensions: dict[str, Any] = {}
    if product == CANVAS:
        # By default Canvas takes each score for a new submission made now: late, and one more
        # attempt used.
        submission: dict[str, Any] = {"new_submission": is_new and attempt is not None}
        if attempt:
            submission |= {
                "submitted_at": attempt.submitted_at.isoformat(),
                # SpeedGrader launches this address.
                "submission_type": "basic_lti_launch",
                "submission_data": settings.url(f"/lti/launch?attempt={attempt.id}"),
            }
        extensions[_CANVAS_SUBMISSION] = submission
    return Score(
        user_id=participant.student.lms_id,
        earned=delivery.earned,
        possible=delivery.possible,
        submitted_at=attempt.submitted_at if attempt else None,
        # Moodle erases a teacher's feedback unless it is sent back. Canvas would append it again.
        comment=_as_plain_text(found.comment) if product == MOODLE else "",
        extensions=extensions,
    )


def may_ignore_scores(product: str) -> bool:
    """Moodle accepts a score for an overridden grade, and goes on showing the override."""
    return product == MOODLE


def _as_plain_text(feedback: str) -> str:
    """Moodle gives us what its editor wrote as HTML, and would show the tags if they came back."""
    return html_to_text(feedback, links=True) if _EDITOR_HTML.fullmatch(feedback) else feedback
