"""Moodle's rules. Those for scores are in `moodle_scores`."""

import json
import re
import secrets
from typing import Any, ClassVar
from urllib.parse import urlencode

from flask import Response, jsonify, request

from lti_app.practice import moodle_scores
from lti_app.practice.manner import Manner
from lti_app.practice.protocol import (
    LINE_ITEM_TYPE,
    LTI,
    ROLE,
    SCORE_TYPE,
    TOOL_CONFIGURATION,
    Json,
    Refusal,
    read_number,
    read_object,
)
from lti_app.practice.state import Activity, Course, Launch, LineItem, Person, Tool

SERVICES = "/mod/lti/services.php"
COLUMNS = SERVICES + "/<int:course_id>/lineitems"
MAX_POINTS = 100


class Moodle(Manner):
    name = "Moodle"
    paths: ClassVar = {
        "auth": "/mod/lti/auth.php",
        "jwks": "/mod/lti/certs.php",
        "token": "/mod/lti/token.php",
        "configuration": "/mod/lti/openid-configuration.php",
        "register": "/mod/lti/openid-registration.php",
        "members": SERVICES + "/CourseSection/<int:course_id>/bindings/<int:type_id>/memberships",
        "line_items": COLUMNS,
        "line_item": COLUMNS + "/<int:item_id>/lineitem",
        "scores": COLUMNS + "/<int:item_id>/lineitem/scores",
        "results": COLUMNS + "/<int:item_id>/lineitem/results",
    }
    placements: ClassVar = {"ContentArea": "Select content"}
    outsiders = ("admin",)
    id_token_life = 60
    leeway = 0
    copies_resource_ids = True
    invalid_registration = 400
    scores = moodle_scores

    def subject(self, person: Person) -> str:
        # Moodle has no test student: a teacher switches role and stays the same user.
        user = self.lms.people["teacher"] if person.role == "test-student" else person
        return str(user.number)

    def context_id(self, course_id: int) -> str:
        return str(course_id)

    def link_id(self, activity: Activity) -> str:
        return str(activity.id)

    def new_client_id(self, tool_id: int) -> str:
        return secrets.token_hex(8)[:15]

    def new_deployment_id(self, tool_id: int) -> str:
        if any(tool.id == tool_id for tool in self.lms.tools.values()):
            raise Refusal(400, "Moodle has one deployment for each tool: register another tool.")
        return str(tool_id)

    def message_hint(self, launch: Launch, secret: str) -> str:
        module = {"cmid": launch.activity.id} if launch.activity else {}
        return json.dumps({**module, "launchid": f"ltilaunch_{secret}"}, separators=(",", ":"))

    def login_fields(self, launch: Launch) -> dict[str, str]:
        return {"lti_deployment_id": launch.tool.deployment_id}

    def storage_fields(self) -> dict[str, str]:
        return {}

    def auth_error(self, launch: Launch, fields: dict[str, str]) -> tuple[str, str] | None:
        needed = ("scope", "response_type", "client_id", "login_hint", "nonce")
        well_formed = fields.get("scope") == "openid" and fields.get("response_type") == "id_token"
        # Moodle has not yet found the tool at this point, so it shows a page of its own.
        if launch.spent or not well_formed or not all(fields.get(name) for name in needed):
            raise Refusal(400, "Invalid request")
        if fields["client_id"] != launch.tool.client_id:
            return "unauthorized_client", ""
        if fields["login_hint"] != self.subject(launch.person):
            return "access_denied", ""
        if fields.get("response_mode") != "form_post":
            return "invalid_request", "Invalid response_mode"
        if fields.get("prompt", "") not in ("", "none"):
            return "invalid_request", "Invalid prompt"
        return None

    def roles(self, person: Person) -> list[str]:
        if person.role == "admin":
            return [
                ROLE + "institution/person#Administrator",
                ROLE + "membership#Instructor",
                ROLE + "system/person#Administrator",
            ]
        teaches = person.role in ("teacher", "assistant")
        return [ROLE + ("membership#Instructor" if teaches else "membership#Learner")]

    def custom(self, launch: Launch, parameters: Json) -> Json:
        values = {
            "$Context.id": str(launch.course.id),
            "$Context.title": launch.course.title,
            "$Context.id.history": ",".join(map(str, launch.course.copied_from)),
            "$Moodle.Person.userGroupIds": ",".join(
                map(str, launch.course.groups_of.get(launch.person.id, []))
            ),
            "$User.id": self.subject(launch.person),
        }
        if launch.activity:
            values["$ResourceLink.id"] = str(launch.activity.id)
            values["$ResourceLink.title"] = launch.activity.title
        custom = {}
        for name, text in parameters.items():
            # Each parameter is also sent under its LTI 1.1 spelling.
            plain = re.sub("[^a-z0-9]", "_", name.lower())
            custom[name] = custom[plain] = values.get(str(text), str(text))
        return custom

    def own_claims(self, launch: Launch) -> Json:
        return {
            LTI + "ext": {"lms": "moodle-2"},
            LTI + "tool_platform": {
                "guid": self.lms.guid,
                "name": "practice",
                "description": "Practice LMS",
                "product_family_code": "moodle",
                "version": "2023100900",
            },
        }

    def deep_linking_settings(self, placement: str) -> Json:
        return {
            "accept_types": ["ltiResourceLink"],
            "accept_presentation_document_targets": ["frame", "iframe", "window"],
            "accept_multiple": True,
            "accept_unsigned": False,
            "auto_create": False,
            "can_confirm": False,
        }

    def check_deep_linking(self, launch: Launch, claims: Json) -> None:
        """Moodle checks nothing beyond the signature, the times and the issuer."""

    def points_for(self, placement: str, line_item: Json | None) -> float | None:
        if line_item is None:
            return None
        points = read_number(line_item.get("scoreMaximum", MAX_POINTS))
        if points is None or not points.is_integer() or not 1 <= points <= MAX_POINTS:
            raise Refusal(
                400,
                f"Invalid grade value {line_item['scoreMaximum']}. "
                f"This must be an integer between 1 and {MAX_POINTS}.",
            )
        return points

    def set_dates(self, activity: Activity, content_item: Json) -> None:
        """Moodle ignores a content item's dates."""

    def platform_configuration(self) -> Json:
        return {
            "product_family_code": "moodle",
            "version": "4.3 (Build: 20231009)",
            "messages_supported": [
                {"type": "LtiResourceLinkRequest"},
                {"type": "LtiDeepLinkingRequest", "placements": list(self.placements)},
            ],
        }

    def read_registration(self, body: Json) -> tuple[dict[str, str], bool]:
        tool = read_object(body.get(TOOL_CONFIGURATION))
        if not tool.get("domain"):
            raise Refusal(400, "missing_domain")
        if _domain(tool["domain"]) != _domain(tool.get("target_link_uri", tool["domain"])):
            raise Refusal(400, "domain_targetlinkuri_mismatch")
        placements = {
            name: message.get("target_link_uri") or tool.get("target_link_uri", "")
            for message in map(read_object, tool.get("messages") or [])
            if message.get("type") == "LtiDeepLinkingRequest"
            for name in self.placements
        }
        return placements, not {"name", "given_name", "family_name"} & set(tool.get("claims") or [])

    def registration_reply(self, tool: Tool, body: Json) -> Json:
        added = {"version": "1.3.0", "deployment_id": tool.deployment_id}
        return body | {TOOL_CONFIGURATION: body[TOOL_CONFIGURATION] | added}

    def grant(self, tool: Tool, assertion: Json, scopes: list[str]) -> list[str]:
        return [scope for scope in scopes if scope in tool.scopes]

    def service_url(self, endpoint: str, tool: Tool, course: Course, **values: Any) -> str:
        return self.url(endpoint, course_id=course.id, type_id=tool.id, **values)

    def check_service(self, tool: Tool, course: Course, item: LineItem | None) -> None:
        # Moodle itself does not mind, but some of its hosts do.
        if not request.user_agent.string:
            raise Refusal(403, "Forbidden", "A User-Agent is required.")
        if request.args.get("type_id", str(tool.id)) != str(tool.id):
            raise Refusal(401, "Unauthorized")
        expected = SCORE_TYPE if request.endpoint == "scores" else LINE_ITEM_TYPE
        if request.method in ("POST", "PUT") and request.mimetype != expected:
            raise Refusal(400, "No context or unsupported content type")
        if item and item.tool is not tool:
            raise Refusal(403, "Invalid LTI id supplied.")

    def check_new_line_item(self, activity: Activity) -> None:
        """Any of the tool's activities can take more columns, graded or not."""

    def page(self, rows: list[Json]) -> tuple[list[Json], str | None]:
        size = request.args.get("limit", 0, type=int)
        if size <= 0:
            return rows, None
        start = max(request.args.get("from", 0, type=int), 0)
        link = None
        if start + size < len(rows):
            query = urlencode({**request.args, "from": start + size})
            # Moodle really does send curly quotes for line items, as UTF-8.
            curly = "“next”".encode().decode("latin-1")
            relation = curly if request.endpoint == "line_items" else '"next"'
            link = f"<{self.lms.base_url}{request.path}?{query}>; rel={relation}"
        return rows[start : start + size], link

    def member_roles(self, person: Person) -> list[str] | None:
        if person.role == "test-student":
            return None
        return ["Instructor" if person.role == "teacher" else "Learner"]

    def result_id(self, item: LineItem, person: Person) -> str:
        user_id = self.subject(person)
        return self.service_url("results", item.tool, item.course, item_id=item.id, user_id=user_id)

    def score_reply(self, item: LineItem, person: Person) -> Response:
        return Response("", mimetype=SCORE_TYPE)

    def error_reply(self, refusal: Refusal) -> Response:
        if refusal.body is None:
            reply = jsonify(status=refusal.status, reason=refusal.message)
        else:
            reply = Response(refusal.body, mimetype="text/html")
        phrase = re.sub("[^ -~]", "?", refusal.message)[:1000]
        reply.status = f"{refusal.status} {phrase}"
        return reply

    def throttled(self) -> Refusal:
        # Moodle has no throttle; this is the reply of a proxy in front of it.
        return Refusal(429, "Too Many Requests", "Too Many Requests")


def _domain(url: object) -> str:
    return re.sub(r"^(https?://)?(www\.)?", "", str(url)).partition("/")[0]
