"""The application factory."""

from flask import Flask, render_template, request
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from lti_app.practice import control, deep_linking, launch, pages, registration, services
from lti_app.practice.canvas import Canvas
from lti_app.practice.courses import add_course, add_students
from lti_app.practice.manner import Manner
from lti_app.practice.moodle import Moodle
from lti_app.practice.people import STUDENT_NAMES, add_cast
from lti_app.practice.protocol import Refusal, is_loopback
from lti_app.practice.state import Lms

MANNERS: dict[str, type[Manner]] = {"canvas": Canvas, "moodle": Moodle}


def create_app(base_url: str, manner: str) -> Flask:
    """An LMS with one course and its people, and no tool or activity yet."""
    if manner not in MANNERS:
        raise ValueError(f"The manner must be canvas or moodle, not {manner!r}.")
    if not is_loopback(base_url):
        raise ValueError(f"The practice LMS runs only on loopback, not at {base_url!r}.")
    lms = Lms(base_url.rstrip("/"))
    add_cast(lms)
    add_students(lms, add_course(lms, "Biology 101", "BIO101"), len(STUDENT_NAMES))
    rules = MANNERS[manner](lms)

    app = Flask(__name__)
    app.extensions["manner"] = rules
    app.jinja_env.globals.update(lms=lms, manner=rules)
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    for area in (pages, launch, deep_linking, registration, control):
        app.register_blueprint(area.blueprint)
    for name, (view, methods) in (launch.VIEWS | registration.VIEWS | services.VIEWS).items():
        app.add_url_rule(rules.paths[name], name, view, methods=methods)

    @app.before_request
    def take_turn() -> None:
        lms.lock.acquire()
        request.environ["practice.has_turn"] = True
        # Nobody signs in here, so a name that merely resolves to loopback is not good enough.
        if not is_loopback(request.host_url):
            raise Refusal(400, "The practice LMS answers only on loopback.")

    @app.teardown_request
    def end_turn(_: BaseException | None) -> None:
        if request.environ.pop("practice.has_turn", False):
            lms.lock.release()

    @app.errorhandler(Refusal)
    def refused(refusal: Refusal) -> ResponseReturnValue:
        return render_template("error.html", message=refusal.message), refusal.status

    @app.errorhandler(404)
    def not_found(error: HTTPException) -> ResponseReturnValue:
        return refused(Refusal(404, "There is no such page."))

    return app
