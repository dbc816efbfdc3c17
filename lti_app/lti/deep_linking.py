"""Tells the LMS which quiz to place."""

import math
from typing import Any

from pylti1p3.deep_link import DeepLink
from sqlalchemy.orm import Session

from lti_app.core.errors import Refusal
from lti_app.core.roles import Permission
from lti_app.core.settings import Settings
from lti_app.db.actor import Actor
from lti_app.lti.keys import registration_for
from lti_app.lti.message import CANVAS, MOODLE
from lti_app.lti.names import CUSTOM_PARAMETERS
from lti_app.models import Launch, Quiz

MOODLE_HIGHEST_MAXIMUM = 100
BACKDATE_SECONDS = 60


def place_quiz(
    session: Session, settings: Settings, actor: Actor, launch: Launch, quiz: Quiz
) -> tuple[str, str]:
    """The address to return to, and the signed response to post there."""
    actor.require(Permission.WRITE)
    if launch.deep_linking is None:
        raise Refusal("To place a quiz, add an activity in your course and choose Shortmark.")
    return_url = str(launch.deep_linking.get("deep_link_return_url"))
    if not return_url.startswith(("https://", "http://")):
        raise Refusal("The LMS gave no web address to return to.")
    if not quiz.points:
        raise Refusal("Add a question to this quiz before placing it.")

    request: Any = launch.deep_linking
    link = DeepLink(registration_for(session, launch.platform), launch.deployment_id, request)
    response: dict[str, Any] = link.get_message_jwt([])
    claim = "https://purl.imsglobal.org/spec/lti-dl/claim/"
    # pylti1p3's own content items have no dates.
    response[claim + "content_items"] = [_content_item(settings, quiz)]
    if response[claim + "data"] is None:
        del response[claim + "data"]
    # Moodle allows no clock leeway.
    response["iat"] -= BACKDATE_SECONDS
    return return_url, link.encode_jwt(response)


def line_item_for(quiz: Quiz) -> dict[str, Any]:
    maximum = quiz.points
    if quiz.course.institution.product == MOODLE:
        # Moodle's form takes only whole numbers up to a limit. Scores are rescaled to fit.
        maximum = min(math.ceil(maximum), MOODLE_HIGHEST_MAXIMUM)
    return {"label": quiz.title, "scoreMaximum": maximum, "resourceId": quiz.key}


def _content_item(settings: Settings, quiz: Quiz) -> dict[str, Any]:
    is_canvas = quiz.course.institution.product == CANVAS
    variables = {
        name: variable
        for name, variable in CUSTOM_PARAMETERS.items()
        if not variable.startswith("$Moodle." if is_canvas else ("$Canvas.", "$com.instructure."))
    }
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": quiz.title,
        # The key is in the address too, for a link that is copied without its parameters.
        "url": settings.url(f"/lti/launch?quiz={quiz.key}"),
        "custom": {"quiz": quiz.key, **variables},
        "lineItem": line_item_for(quiz),
    }
    if quiz.line_item_url and not quiz.link_id:
        # Its scores are in a column already. Canvas's assignments menu places nothing without a
        # line item, so there the activity is made worth no points.
        if is_canvas:
            item["lineItem"]["scoreMaximum"] = 0
        else:
            del item["lineItem"]
    terms = quiz.terms
    for name, times in {
        "available": {"startDateTime": terms.opens_at, "endDateTime": terms.locks_at},
        "submission": {"endDateTime": terms.due_at},
    }.items():
        if given := {key: time.isoformat() for key, time in times.items() if time}:
            item[name] = given
    return item
