"""The LMS that is answering this request, and its manner."""

from typing import cast

from flask import current_app, request
from werkzeug.local import LocalProxy

from lti_app.practice.manner import Manner
from lti_app.practice.protocol import Refusal
from lti_app.practice.state import Activity, Course, Lms, Person, find

manner = cast(Manner, LocalProxy(lambda: current_app.extensions["manner"]))
lms = cast(Lms, LocalProxy(lambda: manner.lms))


def viewer() -> Person:
    """Whoever the address names, so that two tabs can be two people."""
    return find(lms.people, request.args.get("as", "teacher"), "person")


def open_course(course_id: int) -> Course:
    course, person = find(lms.courses, course_id, "course"), viewer()
    enrolled = person.id in course.members and person.id not in course.suspended
    if not enrolled and person.role not in manner.outsiders:
        raise Refusal(403, f"{person.name} is not enrolled in {course.title}.")
    return course


def open_activity(activity_id: int) -> Activity:
    activity = find(lms.activities, activity_id, "activity")
    open_course(activity.course.id)
    require(activity.published or viewer().is_staff, "open an unpublished activity")
    return activity


def require(allowed: bool, action: str) -> None:
    if not allowed:
        raise Refusal(403, f"{viewer().name} may not {action}.")
