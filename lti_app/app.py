"""The Flask application."""

import logging
from importlib import import_module
from typing import Any

from flask import Flask, Response, g, render_template, request
from flask.typing import ResponseReturnValue
from flask_babel import _
from werkzeug.exceptions import HTTPException, RequestEntityTooLarge

from lti_app.core.errors import Refusal
from lti_app.core.forking import avoid_system_proxies
from lti_app.core.roles import Permission
from lti_app.core.settings import Settings
from lti_app.db.database import open_database
from lti_app.files.errors import MAX_FILE_BYTES
from lti_app.web import context
from lti_app.web.access import NoLaunch, RowConverter
from lti_app.web.filters import FILTERS
from lti_app.web.framing import frame_ancestors
from lti_app.web.highlights import highlighted
from lti_app.web.language import install_translations

log = logging.getLogger(__name__)

# Each has a `blueprint`. A feature's templates sit beside its views.
VIEWS = [
    "lti_app.web.views",
    "lti_app.operating.views",
    "lti_app.launches.views",
    "lti_app.launches.registration_views",
    "lti_app.launches.placing_views",
    "lti_app.courses.views",
    "lti_app.courses.group_views",
    "lti_app.deliveries.views",
    "lti_app.quizzes.views",
    "lti_app.quizzes.question_views",
    "lti_app.quizzes.item_views",
    "lti_app.quizzes.image_views",
    "lti_app.quizzes.pool_views",
    "lti_app.quizzes.extension_views",
    "lti_app.bank.views",
    "lti_app.attempts.views",
    "lti_app.attempts.report_views",
    "lti_app.attempts.polling_views",
    "lti_app.attempts.read_as_views",
    "lti_app.attempts.try_views",
    "lti_app.results.views",
    "lti_app.marking.views",
    "lti_app.rehearsals.views",
    "lti_app.appeals.views",
    "lti_app.regrades.views",
    "lti_app.closing.views",
    "lti_app.insight.views",
    "lti_app.imports.views",
    "lti_app.admin.views",
    "lti_app.admin.institution_views",
    "lti_app.retraining.views",
    "lti_app.question_check.views",
    "lti_app.second_reader.views",
    "lti_app.proposals.views",
]

POLICY = "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'"
HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


def create_app(settings: Settings | None = None) -> Flask:
    settings = settings or Settings.from_environment()
    avoid_system_proxies()
    app = Flask("lti_app", template_folder=".")
    app.config.update(
        SETTINGS=settings,
        DATABASE=open_database(settings),
        # A little more than the limit, for the rest of the form.
        MAX_CONTENT_LENGTH=MAX_FILE_BYTES + 65536,
        MAX_FORM_MEMORY_SIZE=MAX_FILE_BYTES,
        MAX_FORM_PARTS=20_000,
    )
    app.url_map.converters["row"] = RowConverter
    install_translations(app)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(FILTERS, highlighted=highlighted)
    app.jinja_env.globals.update(may=_may, take_notice=_take_notice)
    for name in VIEWS:
        app.register_blueprint(import_module(name).blueprint)

    app.url_defaults(lambda endpoint, values: _add_launch_key(app, endpoint, values))
    app.after_request(_finish)
    app.teardown_appcontext(_close_session)
    app.register_error_handler(Exception, _explain)
    return app


def _may(permission: str) -> bool:
    return context.actor().may(Permission[permission.upper()])


def _take_notice() -> str:
    if "launch" not in g:
        return ""
    notice, g.launch.notice = g.launch.notice, ""
    return notice or ""


def _add_launch_key(app: Flask, endpoint: str, values: dict[str, Any]) -> None:
    if "launch" in g and app.url_map.is_endpoint_expecting(endpoint, "launch_key"):
        values.setdefault("launch_key", g.launch.key)


def _finish(response: Response) -> Response:
    # Before the response leaves: nobody is told that something is saved until it is.
    if "session" in g and response.status_code < 400:
        g.session.commit()
    response.headers.extend(HEADERS)
    is_blank = request.path.startswith("/lti/") or "refused" in g
    response.headers["Content-Security-Policy"] = (
        f"{POLICY}; frame-ancestors {frame_ancestors(is_blank=is_blank)}"
    )
    if context.settings().is_https:
        response.headers["Strict-Transport-Security"] = "max-age=31536000"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


def _close_session(_error: BaseException | None) -> None:
    if "session" in g:
        g.session.close()


def _explain(error: Exception) -> ResponseReturnValue:
    if "session" in g:
        g.session.rollback()
        if "launch" in g and g.launch not in g.session:  # It was refused while it began.
            g.pop("launch")
    g.refused = True
    if isinstance(error, Refusal):
        status, message = error.status, str(error)
    elif isinstance(error, RequestEntityTooLarge):
        status = 413
        message = _("That is too large. The limit is %(size)s MB.", size=MAX_FILE_BYTES >> 20)
    elif isinstance(error, HTTPException) and error.code != 500:
        status, message = error.code or 400, error.description or error.name
    else:
        log.error("Failed on %s", request.endpoint, exc_info=error)
        status, message = 500, _("Shortmark failed, and this was not saved. Please try again.")
        # The page must not depend on a database that may be the cause.
        g.pop("launch", None)

    if request.accept_mimetypes.best == "application/json":
        return {"error": message}, status
    page = render_template(
        "web/error.html", message=message, status=status, may_resume=isinstance(error, NoLaunch)
    )
    return page, status
