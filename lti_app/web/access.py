"""Who a request is from, and what it may reach.

Pages live under /l/<launch key>/, so each tab has its own launch. The launch's token proves the
request. It comes in a header, in a form, or (to read only, which is what stops forged requests)
in a cookie, and so works where a frame is given no cookies.
"""

import secrets
from collections.abc import Callable
from datetime import timedelta
from functools import cache, wraps
from typing import Any

from flask import Blueprint, Response, g, request
from flask_babel import _
from sqlalchemy import ColumnElement, bindparam, exists, select
from werkzeug.routing import BaseConverter

from lti_app.core.clock import now
from lti_app.core.errors import NotFound, Refusal
from lti_app.core.roles import Permission, Role
from lti_app.core.tokens import hash_token, new_token, token_matches
from lti_app.db.actor import Actor
from lti_app.db.reach import EVERYONE, Reach
from lti_app.db.rows import is_id
from lti_app.models import Base, GroupMember, Launch, Quiz, StudentGroup
from lti_app.web import context
from lti_app.web.framing import allow_frames_from
from lti_app.web.language import use_language_of

LAUNCH_LIFETIME = timedelta(hours=12)
TOKEN_HEADER = "X-Launch-Token"
TOKEN_NAME = "launch_token"

View = Callable[..., Any]
# Built once, as every request needs it.
_LAUNCH = select(Launch).filter_by(key=bindparam("key"))


class NoLaunch(Refusal):
    status = 401


class RowId(int):
    pass


class RowConverter(BaseConverter):
    """`<row:quiz>` in a route names a Quiz, which `allow` fetches and authorises."""

    regex = r"[0-9]{1,9}"

    def to_python(self, value: str) -> RowId:
        return RowId(value)

    def to_url(self, value: Base | int) -> str:
        return str(value.id if isinstance(value, Base) else value)


def launch_blueprint(name: str) -> Blueprint:
    """A feature's pages. Each of its views needs `allow`."""
    return Blueprint(name, __name__, url_prefix="/l/<launch_key>")


def allow(permission: Permission) -> Callable[[View], View]:
    """Admit launches with this permission, and hand the view the rows that its route names."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(launch_key: str, **arguments: Any) -> Any:
            _admit(launch_key)
            context.actor().require(permission)
            return view(
                **{
                    name: fetch(model_named(name), value) if isinstance(value, RowId) else value
                    for name, value in arguments.items()
                }
            )

        guarded.permission = permission  # type: ignore[attr-defined]
        return guarded

    return decorate


def fetch(model: Any, row_id: int | None) -> Any:
    """A row of this course. A student gets only the launched quiz and their own work, and a
    confined assistant only the work of their groups."""
    may_exist = row_id is not None and is_id(row_id)
    row = context.session().get(model, row_id) if may_exist else None
    course_id = context.launch().membership.course_id
    if row is None or row.course_id != course_id or not _may_reach(row):
        raise NotFound(_("That was not found in this course."))
    return row


def _may_reach(row: Any) -> bool:
    actor = context.actor()
    if actor.may(Permission.BROWSE):
        is_work = actor.confined_to.is_limited and hasattr(row, "student_id")
        return not is_work or actor.confined_to.includes(context.session(), row.student_id)
    if hasattr(row, "student_id"):
        return row.student_id == actor.person.id
    quiz_id = row.id if isinstance(row, Quiz) else getattr(row, "quiz_id", None)
    return quiz_id is not None and quiz_id == context.launch().quiz_id


@cache
def model_named(name: str) -> type[Base]:
    """Quiz for "quiz", CourseModel for "course_model"."""
    class_name = name.title().replace("_", "")
    return next(m.class_ for m in Base.registry.mappers if m.class_.__name__ == class_name)


def request_token() -> str | None:
    """Not yet checked."""
    if (token := request.headers.get(TOKEN_HEADER)) is not None:
        return token
    is_reading = request.method in {"GET", "HEAD"}
    return (request.cookies if is_reading else request.form).get(TOKEN_NAME)


def _admit(launch_key: str) -> None:
    launch = context.session().scalar(_LAUNCH, {"key": launch_key})
    if launch:
        # Even a refusal: in a frame without cookies, it goes on to fetch the page.
        allow_frames_from(launch.frame_origins)
        use_language_of(launch)
    token = request_token() if launch else None
    if not launch or launch.expires_at < now() or not token_matches(token, launch.token_hash):
        raise NoLaunch(_("This page has expired. Open the activity again from your course."))
    assert token
    act_as(launch, token)


def act_as(launch: Launch, token: str) -> None:
    membership = launch.membership
    role = membership.acting_role(launch.role)
    confined_to = reach = EVERYONE
    if role is Role.ASSISTANT and membership.is_confined:
        is_theirs = exists().where(
            GroupMember.group_id == StudentGroup.id, GroupMember.person_id == membership.person_id
        )
        confined_to = reach = Reach(_group_ids(membership.course_id, is_theirs))
    if shown := launch.shown_group_id:
        allowed = confined_to.group_ids
        if shown in (_group_ids(membership.course_id) if allowed is None else allowed):
            reach = Reach(frozenset([shown]))
    g.launch, g.launch_token = launch, token
    g.actor = Actor(membership.person, role, confined_to, reach)


def _group_ids(course_id: int, *conditions: ColumnElement[bool]) -> frozenset[int]:
    in_course = select(StudentGroup.id).filter_by(course_id=course_id)
    return frozenset(context.session().scalars(in_course.where(*conditions)))


def start_launch(launch: Launch) -> None:
    token = new_token()
    launch.key = secrets.token_urlsafe(9)
    launch.token_hash = hash_token(token)
    launch.expires_at = now() + LAUNCH_LIFETIME
    context.session().add(launch)
    allow_frames_from(launch.frame_origins)
    use_language_of(launch)
    act_as(launch, token)


def set_cookie(response: Response, name: str, value: str, path: str, life: timedelta) -> None:
    # Only an https cookie can be used in another site's frame.
    is_https = context.settings().is_https
    response.set_cookie(
        name,
        value,
        max_age=life,
        path=path,
        httponly=True,
        secure=is_https,
        partitioned=is_https,
        samesite="None" if is_https else "Lax",
    )
