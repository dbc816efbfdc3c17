"""The probe that every waiting student's page sends every few seconds."""

from flask import Blueprint

from lti_app.attempts.polling import progress_digest
from lti_app.web import context

blueprint = Blueprint("polling", __name__)


@blueprint.get("/probe/<int(max=2147483647):attempt_id>/<digest>")
def probe(attempt_id: int, digest: str) -> dict[str, bool]:
    """Checking the launch would double its cost. Without a page's digest it always says no."""
    return {"is_current": progress_digest(context.autocommit(), attempt_id) == digest}
