from flask import Blueprint, render_template

blueprint = Blueprint("web", __name__)


@blueprint.get("/")
def home() -> str:
    return render_template(
        "web/message.html",
        title="Shortmark is running",
        message="It marks short free-text answers. Open it from a course in Canvas or Moodle.",
    )
