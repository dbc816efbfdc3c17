"""The control interface: POST /control/ACTION with the action's arguments as a JSON object."""

import inspect

from flask import Blueprint, jsonify, request
from flask.typing import ResponseReturnValue

from lti_app.practice.control_actions import ACTIONS
from lti_app.practice.protocol import Refusal
from lti_app.practice.state import find

blueprint = Blueprint("control", __name__, url_prefix="/control")


@blueprint.post("/<name>")
def act(name: str) -> ResponseReturnValue:
    function = find(ACTIONS, name, "action")
    # Another site's page cannot send JSON here, so it cannot drive the LMS.
    arguments = request.get_json(silent=True)
    try:
        inspect.signature(function).bind(**arguments)  # type: ignore[arg-type]
    except TypeError as error:
        raise Refusal(400, f"Send {name}'s arguments as a JSON object: {error}") from error
    return jsonify(function(**arguments))  # type: ignore[arg-type]


@blueprint.errorhandler(Refusal)
def refused(refusal: Refusal) -> ResponseReturnValue:
    return jsonify(error=refusal.message), refusal.status
