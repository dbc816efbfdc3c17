"""The pages that an LMS administrator meets when installing Shortmark."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.core.errors import Refusal
from lti_app.lti.configuration import canvas_configuration
from lti_app.lti.registration import find_invitation, register, register_moodle_by_hand
from lti_app.lti.text import refuse_nul_parameters
from lti_app.web import context

blueprint = Blueprint("registration", __name__, url_prefix="/lti")
blueprint.before_request(refuse_nul_parameters)


@blueprint.get("/canvas.json")
def canvas_json() -> ResponseReturnValue:
    return canvas_configuration(context.settings())


@blueprint.get("/register")
def start() -> str:
    """An LMS opens this with its configuration's address. A person who opens it gets directions."""
    session, settings = context.session(), context.settings()
    invitation = find_invitation(session, request.args.get("invitation", ""))
    configuration_url = request.args.get("openid_configuration")
    if not configuration_url:
        return render_template("launches/register.html", settings=settings)
    token = request.args.get("registration_token", "")
    platform = register(session, settings, invitation, configuration_url, token)
    return render_template("launches/registered.html", platform=platform, closes=True)


@blueprint.post("/register")
def by_hand() -> ResponseReturnValue:
    session, settings = context.session(), context.settings()
    invitation = find_invitation(session, request.form.get("invitation", ""))
    try:
        platform = register_moodle_by_hand(
            session,
            settings,
            invitation,
            site_url=request.form.get("site_url", ""),
            client_id=request.form.get("client_id", ""),
            deployment_id=request.form.get("deployment_id", ""),
        )
    except Refusal as refusal:
        return render_template("launches/register.html", settings=settings, error=refusal), 400
    return render_template("launches/registered.html", platform=platform, closes=False)
