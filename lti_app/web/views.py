from flask import Blueprint, render_template, request

from lti_app.core.errors import NotFound

blueprint = Blueprint("web", __name__)


@blueprint.before_app_request
def refuse_nul_in_path() -> None:
    # PostgreSQL fails on being asked for such a key.
    if "\0" in request.path:
        raise NotFound("There is no such page. Open the activity again from your course.")


@blueprint.get("/")
def home() -> str:
    return render_template(
        "web/message.html",
        title="Shortmark is running",
        message="It marks short free-text answers. Open it from a course in Canvas or Moodle.",
    )
