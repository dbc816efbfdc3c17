from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lti_app.errors import Forbidden
from lti_app.models import ToolKey
from lti_app.operating.metrics import render_metrics
from lti_app.tokens import hash_token, token_matches
from lti_app.web import context

blueprint = Blueprint("operating", __name__)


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


@blueprint.get("/metrics")
def metrics() -> Response:
    expected = context.settings().metrics_token
    given = request.authorization.token if request.authorization else None
    if not expected or not token_matches(given, hash_token(expected)):
        raise Forbidden("Metrics need the bearer token that SHORTMARK_METRICS_TOKEN sets.")
    return Response(render_metrics(context.session()), content_type=CONTENT_TYPE_LATEST)
