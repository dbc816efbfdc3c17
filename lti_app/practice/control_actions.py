"""What the control interface can do. `control_client.Control` describes each action."""

import secrets
from collections.abc import Callable
from datetime import datetime
from typing import Any

from lti_app.practice import courses, faults, moodle_scores
from lti_app.practice.current import lms, manner
from lti_app.practice.keys import SigningKey
from lti_app.practice.protocol import Json, Refusal, read_time
from lti_app.practice.registration import add_tool
from lti_app.practice.state import Activity, Course, Fault, LineItem, Person, Tool, find

ACTIONS: dict[str, Callable[..., Any]] = {}


def action(function: Callable[..., Any]) -> Callable[..., Any]:
    ACTIONS[function.__name__] = function
    return function


# The platform


@action
def configure(**settings: Any) -> None:
    _set(lms, settings, "issuer", "guid", "platform_storage", "older_canvas", "clock_offset")


@action
def offer_sign_in(base_url: str) -> Json:
    lms.institutions.add(base_url)
    shared = {"issuer": lms.issuer, "url": lms.sign_in_url, "token_secret": lms.token_secret}
    return {**shared, "key": lms.keys[0].private_jwk()}


@action
def use_sign_in(issuer: str, url: str, token_secret: str, key: Json) -> None:
    lms.issuer, lms.sign_in_url, lms.token_secret = issuer, url, token_secret
    lms.keys = [SigningKey.from_private_jwk(key)]


@action
def spoil_next_launch(claims: Json, drop: list[str], wrong_key: bool, error: str | None) -> None:
    lms.next_id_token = {"claims": claims, "drop": drop, "wrong_key": wrong_key, "error": error}


@action
def rotate_keys(keep_old: bool) -> None:
    lms.keys = [SigningKey.generate(), *(lms.keys if keep_old else [])]


@action
def revoke_tokens() -> None:
    lms.token_secret = secrets.token_hex(32)


@action
def add_fault(kind: str, services: list[str], times: int | None, seconds: float) -> None:
    if kind not in faults.KINDS or not set(services) <= set(faults.SERVICES):
        raise Refusal(400, f"The faults are {faults.KINDS}; the services are {faults.SERVICES}.")
    lms.faults.append(Fault(kind, services, times, seconds))


@action
def refuse_scores(status: int, message: str) -> None:
    lms.score_refusal = (status, message)


@action
def clear_faults() -> None:
    lms.faults.clear()
    lms.score_refusal = None


# Tools


@action
def register_tool(
    login_url: str,
    redirect_uris: list[str],
    jwks_url: str,
    launch_url: str | None = None,
    name: str = "Shortmark",
    custom: Json | None = None,
    client_id: str | None = None,
    deployment_id: str | None = None,
) -> Json:
    if not redirect_uris:
        raise Refusal(400, "A tool needs a redirect URI.")
    url = launch_url or redirect_uris[0]
    tool = add_tool(
        client_id,
        deployment_id,
        name=name,
        login_url=login_url,
        redirect_uris=redirect_uris,
        jwks_url=jwks_url,
        launch_url=url,
        placements=dict.fromkeys(manner.placements, url),
        custom=custom or {},
    )
    return _registration(tool)


@action
def registrations() -> list[Json]:
    return [_registration(tool) for tool in lms.tools.values()]


@action
def update_tool(client_id: str | None, **settings: Any) -> None:
    _set(_tool(client_id), settings, "anonymous", "enabled", "scopes", "custom")


@action
def add_deployment(client_id: str | None, course_id: int | None) -> str:
    tool = _tool(client_id)
    deployment_id = manner.new_deployment_id(tool.id)
    if course_id is None:
        tool.deployment_id, tool.course_deployments = deployment_id, {}
    else:
        tool.course_deployments[_course(course_id).id] = deployment_id
    return deployment_id


@action
def move_activities(client_id: str) -> None:
    tool = _tool(client_id)
    for activity in lms.activities.values():
        activity.tool = tool
    for item in lms.line_items.values():
        item.tool = tool


# Courses and people


@action
def add_course(title: str, students: int) -> int:
    course = courses.add_course(lms, title, title)
    courses.add_students(lms, course, students)
    return course.id


@action
def copy_course(course_id: int) -> int:
    return courses.copy_course(lms, _course(course_id), manner.copies_resource_ids).id


@action
def conclude_course(course_id: int, concluded: bool) -> None:
    _course(course_id).concluded = concluded


@action
def add_students(course_id: int, count: int) -> list[str]:
    return [person.id for person in courses.add_students(lms, _course(course_id), count)]


@action
def set_enrolment(course_id: int, user_id: str, state: str) -> None:
    course, person = _course(course_id), _person(user_id)
    if state not in ("active", "suspended", "none") or person.role in ("admin", "guest"):
        raise Refusal(400, f"{user_id}'s enrolment cannot be {state!r}.")
    course.members[user_id] = person
    course.suspended.discard(user_id)
    if state == "suspended":
        course.suspended.add(user_id)
    elif state == "none":
        del course.members[user_id]


@action
def set_groups(course_id: int, user_id: str, names: list[str], restricted: bool) -> None:
    course, person = _course(course_id), _person(user_id)
    for name in names:
        if name not in course.groups.values():
            course.groups[lms.next_id("group")] = name
    course.groups_of[person.id] = [id for id, name in course.groups.items() if name in names]
    (course.restricted.add if restricted else course.restricted.discard)(person.id)


@action
def set_account_role(user_id: str, account_role: str | None) -> None:
    _person(user_id).account_role = account_role


@action
def people() -> list[Json]:
    return [
        {"id": person.id, "name": person.name, "role": person.role, "sub": manner.subject(person)}
        for person in lms.people.values()
    ]


# Activities and grades


@action
def add_activity(
    course_id: int,
    title: str,
    points: float | None,
    custom: Json,
    url: str | None,
    client_id: str | None,
) -> Json:
    tool, course = _tool(client_id), _course(course_id)
    url = url or tool.launch_url
    return _describe(courses.add_activity(lms, course, tool, title, url, custom, points))


@action
def activities(course_id: int) -> list[Json]:
    return [_describe(each) for each in courses.activities_of(lms, _course(course_id))]


@action
def update_activity(activity_id: int, **settings: Any) -> None:
    activity = _activity(activity_id)
    dates = ("unlock_at", "due_at", "lock_at")
    if manner.name != "Canvas" and settings.keys() & {*dates, "allowed_attempts"}:
        raise Refusal(400, "Moodle keeps no dates or attempt limit for a tool's activity.")
    if "points" in settings:
        _column(activity_id).maximum = settings.pop("points")
    settings |= {name: _time(settings[name]) for name in dates if name in settings}
    _set(activity, settings, *dates, "allowed_attempts", "published", "custom")


@action
def set_student_due_date(activity_id: int, user_id: str, due_at: str | None) -> None:
    dates = _activity(activity_id).student_due_at
    dates.pop(_person(user_id).id, None)
    if time := _time(due_at):
        dates[user_id] = time


@action
def close_grading_period(activity_id: int, closed: bool) -> None:
    if manner.name != "Canvas":
        raise Refusal(400, "Only Canvas has grading periods.")
    _activity(activity_id).grading_period_closed = closed


@action
def set_student_lock_date(activity_id: int, user_id: str, lock_at: str | None) -> None:
    dates = _activity(activity_id).student_lock_at
    dates.pop(_person(user_id).id, None)
    if time := _time(lock_at):
        dates[user_id] = time


@action
def delete_activity(activity_id: int) -> None:
    courses.delete_activity(lms, _activity(activity_id))


@action
def edit_grade(activity_id: int, user_id: str, score: float | None) -> None:
    manner.scores.edit_grade(_column(activity_id), _person(user_id), score, lms.now())


@action
def lock_grade(activity_id: int, user_id: str, locked: bool) -> None:
    _require_moodle("locks grades")
    _column(activity_id).grade_of(_person(user_id)).locked = locked


@action
def write_feedback(activity_id: int, user_id: str, text: str) -> None:
    _require_moodle("keeps feedback with a grade")
    moodle_scores.write_feedback(_column(activity_id), _person(user_id), text, lms.now())


@action
def remove_override(activity_id: int, user_id: str) -> None:
    _require_moodle("overrides grades")
    moodle_scores.remove_override(_column(activity_id), _person(user_id))


@action
def grade(activity_id: int, user_id: str) -> Json:
    return _grade(_column(activity_id), _person(user_id))


@action
def gradebook(activity_id: int) -> Json:
    item = _column(activity_id)
    graded = [id for id, grade in item.grades.items() if grade.score is not None]
    return {id: _grade(item, lms.people[id]) for id in graded}


@action
def columns(course_id: int) -> list[Json]:
    return [
        {
            "id": item.id,
            "label": item.label,
            "maximum": item.maximum,
            "scores": {id: g.score for id, g in item.grades.items() if g.score is not None},
        }
        for item in courses.line_items_of(lms, _course(course_id))
    ]


@action
def edit_column(column_id: int, user_id: str, score: float | None) -> None:
    item = find(lms.line_items, column_id, "column")
    manner.scores.edit_grade(item, _person(user_id), score, lms.now())


@action
def received_scores() -> list[Json]:
    return lms.received_scores


def _require_moodle(does: str) -> None:
    if manner.name != "Moodle":
        raise Refusal(400, f"Only Moodle {does}.")


def _set(thing: object, settings: Json, *allowed: str) -> None:
    if unknown := settings.keys() - allowed:
        raise Refusal(400, f"Unknown settings {sorted(unknown)}; choose from {allowed}.")
    for name, value in settings.items():
        setattr(thing, name, value)


def _time(text: str | None) -> datetime | None:
    if text is not None and read_time(text) is None:
        raise Refusal(400, f"{text!r} is not an ISO 8601 time.")
    return read_time(text)


def _tool(client_id: str | None) -> Tool:
    return find(lms.tools, client_id or next(reversed(lms.tools), "registered"), "tool")


def _course(course_id: int) -> Course:
    return find(lms.courses, course_id, "course")


def _person(user_id: str) -> Person:
    return find(lms.people, user_id, "person")


def _activity(activity_id: int) -> Activity:
    return find(lms.activities, activity_id, "activity")


def _column(activity_id: int) -> LineItem:
    """The activity's own column, or else the first that the tool made for it."""
    activity = _activity(activity_id)
    for item in lms.line_items.values():
        if item.activity is activity:
            return item
    raise Refusal(404, f"Activity {activity_id} has no column in the gradebook.")


def _registration(tool: Tool) -> Json:
    return {
        "issuer": lms.issuer,
        "client_id": tool.client_id,
        "deployment_id": tool.deployment_id,
        "auth_url": manner.url("auth"),
        "token_url": manner.url("token"),
        "jwks_url": manner.url("jwks"),
    }


def _describe(activity: Activity) -> Json:
    return {
        "id": activity.id,
        "course_id": activity.course.id,
        "title": activity.title,
        "url": activity.url,
        "custom": activity.custom,
        "points": activity.line_item.maximum if activity.line_item else None,
        "context_id": manner.context_id(activity.course.id),
        "link_id": manner.link_id(activity),
    }


def _grade(item: LineItem, person: Person) -> Json:
    grade = item.grade_of(person)
    plain = ("score", "comments", "by_teacher", "needs_review", "attempts")
    return {name: getattr(grade, name) for name in plain} | {
        "maximum": item.maximum,
        "late": item.is_late(person),
        "submitted_at": grade.submitted_at.isoformat() if grade.submitted_at else None,
        "submission_type": grade.submission_type,
        "submission_data": grade.submission_data,
    }
