"""Pages that need no launch."""

from flask import Blueprint, render_template
from flask.typing import ResponseReturnValue
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lti_app.models import ToolKey
from lti_app.web import context

blueprint = Blueprint("web", __name__)


@blueprint.get("/")
def home() -> str:
    return render_template(
        "web/message.html",
        title="Shortmark is running",
        message="It marks short free-text answers. Open it from a course in Canvas or Moodle.",
    )


@blueprint.get("/healthz")
def healthz() -> ResponseReturnValue:
    return {"status": "ok"}


@blueprint.get("/readyz")
def readyz() -> ResponseReturnValue:
    """Ready means able to take an attempt, which needs the database and nothing else."""
    try:
        if context.session().scalar(select(ToolKey.id).limit(1)):
            return {"status": "ok"}
    except SQLAlchemyError:
        pass
    return {"status": "The database is unreachable, or `shortmark migrate` has not run."}, 503
