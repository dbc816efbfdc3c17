"""Tries the second reader on a made-up answer, for `shortmark doctor`."""

import time
from contextlib import closing

from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.formatting import counted
from lti_app.core.settings import ReaderSettings
from lti_app.models import Wording
from lti_app.second_reader.client import Client, ReaderError
from lti_app.second_reader.prompt import ask_opinion
from lti_app.second_reader.status import report

ANSWER = "Ice is less dense than water."


def check_reader(session: Session, reader: ReaderSettings) -> str:
    """What was found. Raises what to fix."""
    so_far = report(session, reader)
    session.rollback()
    question = Wording(
        prompt="Why does ice float?", references=["It is less dense."], ideas=[], wrong_answers=[]
    )
    with closing(Client(reader)) as client:
        started = time.monotonic()
        try:
            mark, _ = ask_opinion(client, question, ANSWER)
        except ReaderError as error:
            # The server's own words can be shown here, as it was sent no student's.
            said = f" It said: {str(error.__cause__)[:300]}" if error.__cause__ else ""
            raise Refusal(f"{reader.url}: {error}{said}") from error
    found = (
        f"{reader.model} gave a right answer {mark:.0%}, in {time.monotonic() - started:.1f} s. "
        f"Today's requests: {so_far.requests_today:,} of {reader.daily_limit:,}."
    )
    if so_far.requests_today >= reader.daily_limit:
        raise Refusal(f"{found} {so_far.trouble}")
    if given_up := [each for each in so_far.failures if each.given_up]:
        causes = " ".join(f"{counted(f.given_up, 'answer')}: {f.cause}" for f in given_up)
        found += f" Given up, until `shortmark admin retry`: {causes}"
    return found
