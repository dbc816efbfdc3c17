"""What each refusal from an LMS means, and what to do about it."""

import textwrap
from collections.abc import Iterator
from enum import Enum, auto

import requests

from grader.text.html import html_to_text
from lti_app.lti.message import MOODLE


class Handling(Enum):
    RETRY = auto()
    # Retry a few times, then hold.
    RETRY_BRIEFLY = auto()
    # Leave the whole institution alone for a while.
    BACK_OFF = auto()
    # Send again as a change of score, not as a new submission.
    RESEND_AS_REGRADE = auto()
    HOLD = auto()
    GIVE_UP = auto()


class LmsFailure(Exception):
    """Its message is for the teacher."""

    def __init__(self, handling: Handling, cause: str, *, may_have_arrived: bool = True) -> None:
        super().__init__(cause)
        self.handling = handling
        self.may_have_arrived = may_have_arrived


_THROTTLED = "The LMS asked Shortmark to slow down."
_STALE = "The LMS has a more recently dated grade. If this lasts, a server's clock is wrong."
_NO_ACCESS = (
    "The LMS no longer lets Shortmark in. Ask the LMS administrator to check that the tool is "
    "switched on and may use grades and the roster."
)
_NOT_ENROLLED = "The LMS refused the score. This person may not be enrolled."
_NO_COLUMN = "The gradebook column is gone, or belongs to another tool."
_CLOSED = (
    "Canvas takes no grade for this student at present, as in a closed grading period. "
    "Resend it once that has been reopened."
)
_MAX_QUOTED = 300

# Status, words to find in the reply, handling, cause. The first row that fits is taken.
# Canvas's error bodies vary in shape, and Moodle explains itself in the reason phrase.
_REFUSALS = [
    (429, "", Handling.BACK_OFF, _THROTTLED),
    (403, "rate limit exceeded", Handling.BACK_OFF, _THROTTLED),
    (401, "", Handling.HOLD, _NO_ACCESS),
    (409, "", Handling.RETRY, _STALE),
    # Moodle quotes the whole score, so the words of the next two rows are in its reply too.
    (400, "incorrect score received", Handling.GIVE_UP, _NOT_ENROLLED),
    (400, "timestamp", Handling.RETRY, _STALE),
    (400, "submitted_at", Handling.RETRY, "The LMS's clock is behind Shortmark's."),
    (408, "", Handling.RETRY, "The LMS did not answer in time."),
    (422, "unpublished", Handling.HOLD, "The assignment is not published. Publish it in the LMS."),
    (422, "cannot grade this submission", Handling.HOLD, _CLOSED),
    (422, "concluded", Handling.HOLD, "The course has ended in the LMS, which takes no scores."),
    (422, "not a student", Handling.GIVE_UP, "This person is not a student of the course."),
    (422, "allowed attempts", Handling.RESEND_AS_REGRADE, "The student has no attempts left."),
    (412, "", Handling.GIVE_UP, _NO_COLUMN),
    (403, "", Handling.GIVE_UP, _NO_COLUMN),
    (404, "", Handling.GIVE_UP, "The activity was deleted, or the course has ended."),
]


def failure_from(response: requests.Response, product: str, is_token_request: bool) -> LmsFailure:
    status = response.status_code
    if status == 500 and product == MOODLE and not is_token_request:
        cause = "Moodle could not save the score. The grade may be locked in its gradebook."
        return LmsFailure(Handling.RETRY_BRIEFLY, cause)
    if status >= 500 or response.ok:
        return LmsFailure(Handling.RETRY, f"The LMS is not working (error {status}).")

    # A proxy may drop Moodle's reason phrase. Only a refused score has this body.
    if (status, product, response.text.strip()) == (400, MOODLE, "[]") and not is_token_request:
        return LmsFailure(Handling.GIVE_UP, _NOT_ENROLLED, may_have_arrived=False)

    words = f"{response.reason} {response.text[:2000]}".lower()
    known_by, handling, cause = next(
        (row[1:] for row in _REFUSALS if row[0] == status and row[1] in words),
        ("", Handling.GIVE_UP, f"The LMS refused the request (error {status})."),
    )
    # A status alone gives only the likeliest cause.
    is_guess = cause == _CLOSED or (not known_by and handling in {Handling.GIVE_UP, Handling.HOLD})
    if is_token_request and handling is not Handling.BACK_OFF:
        # This is also how an LMS says that it could not fetch our keys, which may soon pass.
        handling, cause = Handling.RETRY_BRIEFLY, _NO_ACCESS
    if is_guess and (said := _own_words(response)):
        cause += f" The LMS said: “{said}”"
    return LmsFailure(handling, cause, may_have_arrived=False)


def _own_words(response: requests.Response) -> str:
    try:
        said = " ".join(_messages(response.json()))
    except ValueError:
        said = html_to_text(response.text, media=False)
    # It is stored, and printed on the operator's terminal.
    said = "".join(c if c.isprintable() else " " for c in said.strip() or response.reason or "")
    return textwrap.shorten(said, _MAX_QUOTED, placeholder="…")


def _messages(body: object) -> Iterator[str]:
    if isinstance(body, str):
        yield body
    elif isinstance(body, dict):
        yield from _messages(body.get("message") or list(body.values()))
    elif isinstance(body, list):
        for each in body:
            yield from _messages(each)
