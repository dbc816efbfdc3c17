"""Canvas's rules. Those for scores are in `canvas_scores`."""

import hashlib
import json
import re
import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import urlencode

from flask import Response, jsonify, request

from lti_app.practice import canvas_scores
from lti_app.practice.manner import Manner
from lti_app.practice.protocol import (
    LTI,
    NAVIGATION,
    ROLE,
    SCOPES,
    TOOL_CONFIGURATION,
    Json,
    Refusal,
    read_number,
    read_object,
    read_time,
)
from lti_app.practice.state import Activity, Course, Launch, LineItem, Person, Tool

EXTENSION = "https://canvas.instructure.com/lti/"
TEST_USER = "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"
COURSE_ROLES = {
    "teacher": [ROLE + "membership#Instructor"],
    "assistant": [ROLE + "membership#Instructor", ROLE + "membership/Instructor#TeachingAssistant"],
    "designer": [ROLE + "membership#ContentDeveloper"],
    "observer": [ROLE + "membership#Mentor"],
    "student": [ROLE + "membership#Learner"],
    "test-student": [ROLE + "membership#Learner", TEST_USER],
}
# Earned anywhere in the institution: the teacher studies elsewhere, and one student teaches.
INSTITUTION_ROLES = {
    "teacher": ["Instructor", "Student"],
    "assistant": ["Instructor", "Student"],
    "student": ["Student"],
    "student-2": ["Instructor", "Student"],
}
TEACHING = {"manage_grades", "manage_assignments_edit"}
COURSE_PERMISSIONS = {
    "teacher": TEACHING,
    "assistant": TEACHING,
    "designer": {"manage_assignments_edit"},
}
# What each gives in the courses here. A launch calls every one of them an Administrator.
ACCOUNT_ROLES = {
    "root": {*TEACHING, "become_user"},
    "root-read-only": set(),
    "this-department": TEACHING,
    "this-department-grades": {"manage_grades"},
    "other-department": set(),
}
PERMISSIONS_VARIABLE = re.compile(r"\$Canvas\.membership\.permissions<(.*)>")
AUTH_FIELDS = ("login_hint", "nonce", "prompt", "response_mode", "response_type", "scope")
COURSE = "/api/lti/courses/<int:course_id>"


class Canvas(Manner):
    name = "Canvas"
    paths: ClassVar = {
        "auth": "/api/lti/authorize_redirect",
        "jwks": "/api/lti/security/jwks",
        "token": "/login/oauth2/token",
        "configuration": "/api/lti/security/openid-configuration",
        "register": "/api/lti/registrations",
        "members": COURSE + "/names_and_roles",
        "line_items": COURSE + "/line_items",
        "line_item": COURSE + "/line_items/<int:item_id>",
        "scores": COURSE + "/line_items/<int:item_id>/scores",
        "results": COURSE + "/line_items/<int:item_id>/results",
    }
    placements: ClassVar = {
        "assignment_selection": "A new assignment",
        "course_assignments_menu": "The assignments menu",
        "module_index_menu_modal": "The modules menu",
        "link_selection": "A link in a module",
        "editor_button": "The text editor",
        NAVIGATION: "The course navigation",
    }
    outsiders = ("admin", "guest")
    id_token_life = 3600
    leeway = 30
    # Whether they survive a copy is unconfirmed, so a tool must manage without them.
    copies_resource_ids = False
    invalid_registration = 422
    scores = canvas_scores

    def subject(self, person: Person) -> str:
        return "" if person.role == "guest" else str(uuid.uuid5(uuid.NAMESPACE_OID, person.id))

    def context_id(self, course_id: int) -> str:
        return _hash(f"course {course_id}")

    def link_id(self, activity: Activity) -> str:
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"link {activity.id}"))

    def new_client_id(self, tool_id: int) -> str:
        return str(10_000_000_000_000 + tool_id)

    def new_deployment_id(self, tool_id: int) -> str:
        number = self.lms.next_id("deployment")
        return f"{number}:{_hash(f'{self.lms.guid} {number}')}"

    def message_hint(self, launch: Launch, secret: str) -> str:
        return f"{secret}@{self.lms.base_url}"

    def login_fields(self, launch: Launch) -> dict[str, str]:
        deployment_id = launch.tool.deployment_in(launch.course)
        return {"deployment_id": deployment_id, "canvas_environment": "prod"}

    def storage_fields(self) -> dict[str, str]:
        offered = self.lms.platform_storage
        return {"lti_storage_target": "post_message_forwarding"} if offered else {}

    def auth_error(self, launch: Launch, fields: dict[str, str]) -> tuple[str, str] | None:
        if fields.get("client_id") != launch.tool.client_id or not launch.tool.enabled:
            return "unauthorized_client", "Client not authorized in requested context"
        if missing := ",".join(name for name in AUTH_FIELDS if name not in fields):
            return "invalid_request_object", f"The following parameters are missing: {missing}"
        if launch.person.role != "guest" and fields["login_hint"] != self.subject(launch.person):
            return "login_required", "Must have an active user session"
        if fields["scope"] != "openid":
            return "invalid_request_object", "The 'scope' must be 'openid'"
        if launch.spent:
            return (
                "launch_no_longer_valid",
                "The launch has either expired or already been consumed",
            )
        return None

    def roles(self, person: Person) -> list[str]:
        if person.role == "guest":
            return [ROLE + "system/person#None"]
        earned = INSTITUTION_ROLES.get(person.id) or INSTITUTION_ROLES.get(person.role, [])
        if _account_role(person):
            earned = ["Administrator", *earned]
        return [
            *(f"{ROLE}institution/person#{role}" for role in earned),
            *COURSE_ROLES.get(person.role, []),
            ROLE + "system/person#User",
        ]

    def custom(self, launch: Launch, parameters: Json) -> Json:
        course, person, activity = launch.course, launch.person, launch.activity
        sections = course.groups_of.get(person.id, [])
        values: Json = {
            "$Canvas.course.sectionIds": ",".join(map(str, sections)),
            "$com.instructure.User.sectionNames": json.dumps(
                [course.groups[each] for each in sections]
            ),
            "$Canvas.course.sectionRestricted": json.dumps(person.id in course.restricted),
            "$Context.id": self.context_id(course.id),
            "$Context.title": course.title,
            "$Context.id.history": ",".join(map(self.context_id, course.copied_from)),
            "$Canvas.course.id": course.id,
            "$Canvas.user.id": None if person.role == "guest" else person.number,
        }
        if activity and activity.line_item:
            is_student = canvas_scores.is_student(course, person)
            values |= {
                "$Canvas.assignment.id": activity.id,
                "$Canvas.assignment.title": activity.title,
                "$Canvas.assignment.pointsPossible": f"{activity.line_item.maximum:g}",
                "$Canvas.assignment.dueAt.iso8601": _iso(activity.due_for(person)),
                "$Canvas.assignment.unlockAt.iso8601": _iso(activity.unlock_at),
                "$Canvas.assignment.lockAt.iso8601": _iso(activity.lock_for(person)),
                "$Canvas.assignment.allowedAttempts": activity.allowed_attempts,
                "$Canvas.assignment.submission.studentAttempts": (
                    activity.line_item.grade_of(person).attempts if is_student else None
                ),
            }
        granted = COURSE_PERMISSIONS.get(person.role, set())
        granted = granted | ACCOUNT_ROLES.get(_account_role(person), set())
        for text in parameters.values():
            if asked := PERMISSIONS_VARIABLE.fullmatch(str(text)):
                values[text] = ",".join(name for name in asked[1].split(",") if name in granted)
        known = {name: value for name, value in values.items() if value is not None}
        return {name: str(known.get(str(text), text)) for name, text in parameters.items()}

    def own_claims(self, launch: Launch) -> Json:
        return {
            "azp": launch.tool.client_id,
            "locale": "en",
            "https://www.instructure.com/placement": launch.placement,
            LTI + "tool_platform": {
                "guid": self.lms.guid,
                "name": "Practice LMS",
                "product_family_code": "canvas",
                "version": "cloud",
            },
        }

    def deep_linking_settings(self, placement: str) -> Json:
        embeds = ["link", "file", "html", "image"] if placement == "editor_button" else []
        return {
            "accept_types": [*embeds, "ltiResourceLink"],
            "accept_presentation_document_targets": ["iframe", "window"],
            "accept_multiple": placement != "assignment_selection",
            "auto_create": placement in ("course_assignments_menu", "module_index_menu_modal"),
        }

    def check_deep_linking(self, launch: Launch, claims: Json) -> None:
        if not _is_for(claims, self.lms.issuer):
            raise Refusal(400, f"The JWT's aud must be {self.lms.issuer}.")
        if missing := [name for name in ("iat", "exp") if name not in claims]:
            raise Refusal(400, f"The JWT lacks {' and '.join(missing)}.")

    def points_for(self, placement: str, line_item: Json | None) -> float | None:
        if placement in ("link_selection", "editor_button"):
            return None
        if line_item is None:
            return 0 if placement == "assignment_selection" else None
        points = read_number(line_item.get("scoreMaximum"))
        if points is None or points < 0:
            raise Refusal(400, "lineItem.scoreMaximum is a required field")
        return points

    def set_dates(self, activity: Activity, content_item: Json) -> None:
        available = read_object(content_item.get("available"))
        activity.unlock_at = read_time(available.get("startDateTime"))
        activity.lock_at = read_time(available.get("endDateTime"))
        activity.due_at = read_time(read_object(content_item.get("submission")).get("endDateTime"))

    def platform_configuration(self) -> Json:
        if request.authorization is None or (
            request.authorization.token not in self.lms.registration_tokens
        ):
            raise Refusal(401, "Send the registration token as a Bearer token")
        return {
            "product_family_code": "canvas",
            "version": "cloud",
            "messages_supported": [
                {"type": kind, "placements": [p for p in self.placements if _message_at(p) == kind]}
                for kind in ("LtiResourceLinkRequest", "LtiDeepLinkingRequest")
            ],
            EXTENSION + "account_name": "Practice LMS",
            EXTENSION + "account_lti_guid": self.lms.guid,
        }

    def read_registration(self, body: Json) -> tuple[dict[str, str], bool]:
        tool = read_object(body.get(TOOL_CONFIGURATION))
        if not {"client_credentials", "implicit"} <= set(body.get("grant_types") or []):
            raise Refusal(422, "grant_types must include client_credentials and implicit")
        for name in ("domain", "target_link_uri", "messages", "claims"):
            if name not in tool:
                raise Refusal(422, f"The tool configuration lacks {name}")
        if unknown := set(str(body.get("scope", "")).split()) - {*SCOPES, "openid"}:
            raise Refusal(422, f"Unknown scopes: {' '.join(sorted(unknown))}")
        placements = {
            name: message.get("target_link_uri") or tool["target_link_uri"]
            for message in map(read_object, tool["messages"])
            for name in (each.removeprefix(EXTENSION) for each in message.get("placements") or [])
            if name in self.placements and message.get("type") == _message_at(name)
        }
        return placements, tool.get(EXTENSION + "privacy_level", "anonymous") == "anonymous"

    def registration_reply(self, tool: Tool, body: Json) -> Json:
        return body if self.lms.older_canvas else body | {"deployment_id": tool.deployment_id}

    def grant(self, tool: Tool, assertion: Json, scopes: list[str]) -> list[str]:
        if missing := [name for name in ("iss", "iat", "exp", "jti") if name not in assertion]:
            raise Refusal(400, f"the following assertions are missing: {','.join(missing)}")
        if not _is_for(assertion, self.url("token")):
            raise Refusal(400, "the 'aud' is invalid")
        return scopes if set(scopes) <= set(tool.scopes) else []

    def service_url(self, endpoint: str, tool: Tool, course: Course, **values: Any) -> str:
        return self.url(endpoint, course_id=course.id, **values)

    def check_service(self, tool: Tool, course: Course, item: LineItem | None) -> None:
        if course.concluded and request.endpoint != "members":
            if self.lms.older_canvas:
                raise Refusal(404, "The course has concluded")
            raise Refusal(
                422,
                "This course has concluded. "
                "AGS requests will no longer be accepted for this course.",
            )
        if item and item.tool is not tool:
            raise Refusal(412, "Tool does not have permission to view line_item")

    def check_new_line_item(self, activity: Activity) -> None:
        if activity.line_item is None:
            raise Refusal(404, "Only an assignment's link can take line items")

    def page(self, rows: list[Json]) -> tuple[list[Json], str | None]:
        usual = 50 if request.endpoint == "members" else 10
        asked = request.args.get("limit", type=int) or request.args.get("per_page", usual, type=int)
        size = min(max(asked, 1), 50)
        number = max(request.args.get("page", 1, type=int), 1)
        pages = {"current": number, "first": 1}
        if number * size < len(rows):
            pages["next"] = number + 1
        links = []
        for relation, page in pages.items():
            query = urlencode({**request.args, "page": page, "per_page": size})
            links.append(f'<{self.lms.base_url}{request.path}?{query}>; rel="{relation}"')
        return rows[(number - 1) * size : number * size], ",".join(links)

    def member_roles(self, person: Person) -> list[str] | None:
        return COURSE_ROLES[person.role]

    def result_id(self, item: LineItem, person: Person) -> str:
        results = self.service_url("results", item.tool, item.course, item_id=item.id)
        return f"{results}/{person.number}"

    def score_reply(self, item: LineItem, person: Person) -> Response:
        return jsonify(resultUrl=self.result_id(item, person))

    def error_reply(self, refusal: Refusal) -> Response:
        if refusal.body is not None:
            reply = Response(refusal.body, mimetype="text/plain")
        elif refusal.status == 404:
            reply = jsonify(errors=[{"message": "The specified resource does not exist."}])
        else:
            kinds = {401: "unauthorized", 412: "precondition_failed", 422: "unprocessable_entity"}
            kind = kinds.get(refusal.status, "bad_request")
            reply = jsonify(errors={"type": kind, "message": refusal.message})
        reply.status_code = refusal.status
        if refusal.status in (403, 429):
            reply.headers["X-Rate-Limit-Remaining"] = "0.0"
        return reply

    def throttled(self) -> Refusal:
        return Refusal(403, "Rate Limit Exceeded", "403 Forbidden (Rate Limit Exceeded)\n")


def _account_role(person: Person) -> str:
    return person.account_role or ("root" if person.role == "admin" else "")


def _message_at(placement: str) -> str:
    return "LtiResourceLinkRequest" if placement == NAVIGATION else "LtiDeepLinkingRequest"


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:40]


def _iso(time: datetime | None) -> str | None:
    return time.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if time else None


def _is_for(claims: Json, audience: str) -> bool:
    named = claims.get("aud")
    return audience in (named if isinstance(named, list) else [named])
