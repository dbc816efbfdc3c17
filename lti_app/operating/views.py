import logging

from flask import Blueprint, Response, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError

from lti_app.core.errors import Forbidden, Refusal
from lti_app.core.tokens import hash_token, token_matches
from lti_app.models import Quiz, ToolKey
from lti_app.operating.failures import unlearnt_questions
from lti_app.operating.metrics import render_metrics
from lti_app.operating.readiness import require_writable
from lti_app.web import context

log = logging.getLogger(__name__)

blueprint = Blueprint("operating", __name__)


@blueprint.app_template_global("unlearnt_questions")
def _unlearnt_questions(quiz: Quiz) -> list[int]:
    return unlearnt_questions(context.session(), quiz)


@blueprint.get("/healthz")
def healthz() -> ResponseReturnValue:
    return {"status": "ok"}


@blueprint.get("/readyz")
def readyz() -> ResponseReturnValue:
    """Ready means able to take an attempt, which needs the database and nothing else."""
    try:
        if context.session().scalar(select(ToolKey.id).limit(1)):
            require_writable(context.session())
            return {"status": "ok"}
    except Refusal as problem:
        # Anyone may ask, so the details go to the log.
        log.error("Not ready: %s", problem)
        return {"status": "The database is read-only or full. Run `shortmark doctor`."}, 503
    except SQLAlchemyError:
        pass
    return {"status": "The database is unreachable, or `shortmark migrate` has not run."}, 503


@blueprint.get("/metrics")
def metrics() -> Response:
    expected = context.settings().metrics_token
    given = request.authorization.token if request.authorization else None
    if not expected or not token_matches(given, hash_token(expected)):
        raise Forbidden("Metrics need the bearer token that SHORTMARK_METRICS_TOKEN sets.")
    body = render_metrics(context.session(), context.settings())
    return Response(body, content_type=CONTENT_TYPE_LATEST)
