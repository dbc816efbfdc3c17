"""The pages of the console that operators and LMS administrators share."""

from collections.abc import Callable

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.admin import console
from lti_app.core.formatting import counted
from lti_app.db.manager import Manager
from lti_app.db.queue import queues_in_use
from lti_app.operating.failures import describe, failing_steps, given_up
from lti_app.operating.heartbeats import silent_queues
from lti_app.retraining.pages import add_model_pages
from lti_app.retraining.phrases import title_of
from lti_app.second_reader.status import report
from lti_app.web import context
from lti_app.web.access import View
from lti_app.web.notices import notify
from lti_app.web.paging import requested_page

AUDIT_PAGE = 100


def add_console_pages(blueprint: Blueprint, prefix: str, guard: Callable[[View], View]) -> None:
    """`guard` admits the request, and gives each view a `manager`."""
    blueprint.get(prefix, strict_slashes=False)(guard(courses))
    blueprint.get(f"{prefix}/queues")(guard(queues))
    blueprint.post(f"{prefix}/resend")(guard(resend))
    blueprint.post(f"{prefix}/retry")(guard(retry))
    blueprint.get(f"{prefix}/audit")(guard(audit_log))
    add_model_pages(blueprint, f"{prefix}/courses/<int:course_id>/model", guard)


def courses(manager: Manager) -> str:
    search = request.args.get("search", "").strip()
    return render_template(
        "admin/courses.html",
        manager=manager,
        page=requested_page(console.course_summaries(context.session(), manager, search)),
        search=search,
        title_of=title_of,
    )


def queues(manager: Manager) -> str:
    session = context.session()
    reader = context.settings().second_reader
    return render_template(
        "admin/queues.html",
        manager=manager,
        depths=console.queue_depths(session, manager),
        silent=silent_queues(session, queues_in_use(context.settings())),
        failures=console.failed_deliveries(session, manager),
        given_up=given_up(session, manager.reach),
        describe=describe,
        failing_steps=failing_steps(session) if manager.is_operator else [],
        reader=reader and report(session, reader, manager.reach),
    )


def retry(manager: Manager) -> ResponseReturnValue:
    count = console.retry_given_up(context.session(), manager)
    notify(f"Trying {counted(count, 'task')} again.")
    return redirect(url_for(".queues"), 303)


def resend(manager: Manager) -> ResponseReturnValue:
    count = console.resend_quiz(context.session(), manager, request.form.get("quiz", 0, type=int))
    notify(f"Sending {counted(count, 'score')} again.")
    return redirect(url_for(".queues"), 303)


def audit_log(manager: Manager) -> str:
    before = request.args.get("before", type=int)
    entries = console.audit_entries(context.session(), manager, limit=AUDIT_PAGE + 1, before=before)
    return render_template(
        "admin/audit.html",
        manager=manager,
        entries=entries[:AUDIT_PAGE],
        has_older=len(entries) > AUDIT_PAGE,
    )
