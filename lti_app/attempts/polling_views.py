"""The probe that every waiting student's page sends every few seconds."""

from flask import Blueprint

from lti_app.attempts.polling import attempt_progress
from lti_app.web import context

blueprint = Blueprint("polling", __name__)


@blueprint.get("/probe/<int(max=2147483647):attempt_id>/<digest>")
def probe(attempt_id: int, digest: str) -> dict[str, int | None]:
    """The milliseconds until the page should ask again, or None if it is out of date.

    Checking the launch would double its cost. Without the page's digest, the reply is always None.
    """
    connection = context.session().connection(execution_options={"isolation_level": "AUTOCOMMIT"})
    progress = attempt_progress(connection, attempt_id)
    return {
        "every": round(1000 * progress.poll_seconds)
        if progress and progress.digest == digest
        else None
    }
