"""A course's model pages. Teachers, LMS administrators and operators each reach them their way."""

from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any

from flask import Blueprint, current_app, g, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from grader.courses.examples import MIN_MARKS
from lti_app.core.errors import Refusal
from lti_app.db.manager import Manager
from lti_app.models import Course, UploadUse
from lti_app.retraining import courses, evidence, jobs, marks, phrases, uploads, versions
from lti_app.retraining.regrades import waiting_regrades
from lti_app.web import context
from lti_app.web.access import View
from lti_app.web.notices import notify


def add_model_pages(blueprint: Blueprint, prefix: str, guard: Callable[[View], View]) -> None:
    """`guard` admits the request, and gives each view a `manager` and a `course_id`."""
    routes: list[tuple[str, str, View]] = [
        ("GET", "", index),
        ("GET", "/versions/<int:number>", version),
        ("POST", "/retrain", retrain),
        ("POST", "/cancel", cancel),
        ("POST", "/activate", activate),
        ("POST", "/roll-back", roll_back),
        ("POST", "/export", export),
        ("POST", "/import", import_model),
        ("POST", "/uploads", upload),
        ("POST", "/uploads/remove", remove_upload),
        ("POST", "/settings", configure),
    ]
    for method, path, view in routes:
        blueprint.add_url_rule(prefix + path, view_func=guard(_in_course(view)), methods=[method])

    @blueprint.url_defaults
    def add_course_id(endpoint: str, values: dict[str, Any]) -> None:
        if "managed_id" in g and current_app.url_map.is_endpoint_expecting(endpoint, "course_id"):
            values.setdefault("course_id", g.managed_id)


def _in_course(view: View) -> View:
    @wraps(view)
    def found(manager: Manager, course_id: int, **arguments: Any) -> ResponseReturnValue:
        course = manager.find_course(context.session(), course_id)
        g.managed_id = course_id
        try:
            return view(manager, course, **arguments)
        except Refusal as refusal:
            if request.method != "POST":
                raise
            context.session().rollback()
            return index(manager, course, error=str(refusal)), refusal.status

    return found


def index(manager: Manager, course: Course, error: str = "") -> str:
    session = context.session()
    listed = versions.versions_of(session, course)
    training = courses.training_of(session, course)
    regrades = []
    if listed:
        active = training.active if versions.active_number(training) else None
        # The web process never loads the base model, but a version knows its name.
        name = active.name if active else listed[0].checked_with
        regrades = waiting_regrades(session, course, name)
    return _render(
        "retraining/index.html",
        manager,
        course,
        versions=listed,
        state_of=versions.state_of,
        job=jobs.latest_job(session, course),
        counts=marks.count_marks(session, course),
        fewest_marks=MIN_MARKS,
        can_be_refitted=marks.can_be_refitted(session, course),
        uploads=uploads.uploads_of(session, course),
        size_of=uploads.size_of,
        rollback_target=versions.rollback_target(session, course, training),
        regrades=regrades,
        error=error,
    )


def version(manager: Manager, course: Course, number: int) -> str:
    session = context.session()
    shown = versions.find_version(session, course, number)
    return _render(
        "retraining/version.html",
        manager,
        course,
        version=shown,
        report=shown.report,
        objections=versions.objections_to(shown, courses.training_of(session, course)),
        worst=evidence.worst_disagreements(session, shown),
    )


def retrain(manager: Manager, course: Course) -> ResponseReturnValue:
    jobs.request_retraining(context.session(), manager, course)
    return _done("")


def cancel(manager: Manager, course: Course) -> ResponseReturnValue:
    jobs.cancel(context.session(), manager, course)
    return _done("")


def activate(manager: Manager, course: Course) -> ResponseReturnValue:
    number = _number("number")
    versions.activate(context.session(), manager, course, number, insist="insist" in request.form)
    return _done(phrases.activated(number))


def roll_back(manager: Manager, course: Course) -> ResponseReturnValue:
    number = versions.roll_back(context.session(), manager, course, seen_number=_number("number"))
    return _done(phrases.rolled_back(number))


def export(manager: Manager, course: Course) -> ResponseReturnValue:
    number = _number("number")
    file = versions.export(context.session(), manager, course, number)
    name = f"shortmark-course-{course.id}-version-{number}.zip"
    return send_file(BytesIO(file), as_attachment=True, download_name=name)


def import_model(manager: Manager, course: Course) -> ResponseReturnValue:
    manager.require_admin("import a model")
    jobs.request_import(context.session(), manager, course, *_file())
    return _done("")


def upload(manager: Manager, course: Course) -> ResponseReturnValue:
    courses.require_retraining(context.session(), manager, course)
    kind = UploadUse.MATERIAL if request.form.get("kind") == "material" else UploadUse.MARKS
    return _done(uploads.add_upload(context.session(), manager, course, kind, *_file()))


def remove_upload(manager: Manager, course: Course) -> ResponseReturnValue:
    uploads.remove_upload(context.session(), manager, course, _number("upload"))
    return _done("Removed. Versions that were trained with it stay as they are.")


def configure(manager: Manager, course: Course) -> ResponseReturnValue:
    courses.configure(
        context.session(),
        manager,
        course,
        teachers_may_retrain="teachers_may_retrain" in request.form,
        uses_inherited_marks="leaves_out_inherited" not in request.form,
        every=_number("every") if request.form.get("every", "").strip() else None,
    )
    return _done("The settings are saved.")


def _render(template: str, manager: Manager, course: Course, **values: Any) -> str:
    training = courses.training_of(context.session(), course)
    return render_template(
        template,
        manager=manager,
        course=course,
        training=training,
        active_number=versions.active_number(training),
        may_retrain=courses.may_retrain(context.session(), manager, course),
        phrases=phrases,
        **values,
    )


def _number(field: str) -> int:
    number = request.form.get(field, type=int)
    if number is None:
        raise Refusal(f"{request.form.get(field, '')[:20]!r} is not a whole number.")
    return number


def _file() -> tuple[bytes, str]:
    file = request.files.get("file")
    if not file or not file.filename:
        raise Refusal("Choose a file first.")
    return file.read(), file.filename


def _done(notice: str) -> ResponseReturnValue:
    notify(notice)
    return redirect(url_for(".index"), 303)
