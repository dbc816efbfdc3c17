"""OpenID Connect's third-party login: from the LMS to the tool, back, and on with an id_token."""

import secrets
from urllib.parse import urlencode

from flask import Blueprint, jsonify, redirect, render_template, request
from flask.typing import ResponseReturnValue

from lti_app.practice.current import lms, manner, open_activity, open_course, require, viewer
from lti_app.practice.faults import suffer_faults
from lti_app.practice.keys import SigningKey
from lti_app.practice.protocol import (
    AGS_CLAIM,
    DEEP_LINKING,
    LTI,
    NAVIGATION,
    NRPS_CLAIM,
    READ_MEMBERS,
    Json,
    Refusal,
)
from lti_app.practice.state import Launch, Person, Tool, find

blueprint = Blueprint("launch", __name__)


@blueprint.get("/activities/<int:activity_id>/launch")
def activity(activity_id: int) -> str:
    activity = open_activity(activity_id)
    return begin(Launch(activity.tool, activity.course, viewer(), activity.url, activity))


@blueprint.get("/activities/<int:activity_id>/submissions/<student_id>/launch")
def submission(activity_id: int, student_id: str) -> str:
    """SpeedGrader launches the viewer into the assignment's link, at the submission's address."""
    activity = open_activity(activity_id)
    require(viewer().may_grade or viewer().id == student_id, "see this submission")
    grades = activity.line_item.grades if activity.line_item else {}
    grade = find(grades, student_id, "submission by")
    if grade.submission_type != "basic_lti_launch" or not grade.submission_data:
        raise Refusal(404, "This submission has no address to launch.")
    return begin(Launch(activity.tool, activity.course, viewer(), grade.submission_data, activity))


@blueprint.get("/courses/<int:course_id>/tool/launch")
def navigation(course_id: int) -> str:
    course, tool = open_course(course_id), navigation_tool()
    if tool is None:
        raise Refusal(404, "No tool has a link in the course navigation.")
    return begin(Launch(tool, course, viewer(), tool.placements[NAVIGATION], placement=NAVIGATION))


@blueprint.app_template_global()
def navigation_tool() -> Tool | None:
    tools = reversed(lms.tools.values())
    return next((tool for tool in tools if tool.enabled and NAVIGATION in tool.placements), None)


@blueprint.get("/post_message_forwarding")
def storage() -> str:
    return render_template("storage.html")


def begin(launch: Launch) -> str:
    if not launch.tool.enabled:
        raise Refusal(403, f"{launch.tool.name} is not active. The admin can activate it.")
    hint = manner.message_hint(launch, secrets.token_urlsafe(16))
    lms.launches[hint] = launch
    fields = {
        "iss": lms.issuer,
        "login_hint": manner.subject(launch.person) or "public_user",
        "client_id": launch.tool.client_id,
        "target_link_uri": launch.url,
        "lti_message_hint": hint,
    }
    fields |= manner.login_fields(launch) | manner.storage_fields()
    return render_template("hand_over.html", action=launch.tool.login_url, fields=fields)


def auth() -> ResponseReturnValue:
    fields = request.values.to_dict()
    hint = fields.get("lti_message_hint", "")
    institution = hint.partition("@")[2]
    if institution != lms.base_url and institution in lms.institutions:
        return redirect(f"{institution}{request.path}?{urlencode(fields)}")
    launch = lms.launches.get(hint)
    if launch is None:
        raise Refusal(400, "Invalid lti_message_hint")
    if fields.get("redirect_uri") not in launch.tool.redirect_uris:
        raise Refusal(400, "Invalid redirect_uri")

    error = manner.auth_error(launch, fields)
    launch.spent = True
    if error:
        reply = {"error": error[0], "error_description": error[1]}
    else:
        reply = _signed(_claims(launch, fields["nonce"]))
    reply["state"] = fields.get("state", "")
    sent = {name: value for name, value in reply.items() if value}
    return render_template("hand_over.html", action=fields["redirect_uri"], fields=sent)


def jwks() -> ResponseReturnValue:
    suffer_faults("jwks")
    return jsonify(keys=[key.public_jwk() for key in lms.keys])


def identity(tool: Tool, person: Person) -> dict[str, str]:
    if tool.anonymous or person.role == "guest":
        return {}
    given, _, family = person.name.partition(" ")
    return {
        "name": person.name,
        "given_name": given,
        "family_name": family,
        "email": f"{person.id}@practice.example",
    }


def sis_id(tool: Tool, person: Person) -> str:
    """The id that the student records system knows a person by."""
    return f"sis-{person.id}" if identity(tool, person) else ""


def _signed(claims: Json) -> dict[str, str]:
    """The launch's fields, spoilt in whichever way the control interface has asked for."""
    change, lms.next_id_token = lms.next_id_token, {}
    if change.get("error"):
        return {"error": change["error"]}
    claims |= change.get("claims", {})
    kept = {name: value for name, value in claims.items() if name not in change.get("drop", [])}
    key = SigningKey.generate() if change.get("wrong_key") else lms.keys[0]
    kid = "" if "kid" in change.get("drop", []) else lms.keys[0].kid
    return {"id_token": key.sign(kept, kid), **manner.storage_fields()}


def _claims(launch: Launch, nonce: str) -> Json:
    tool, course, person = launch.tool, launch.course, launch.person
    now = int(lms.now().timestamp())
    parameters = tool.custom | (launch.activity.custom if launch.activity else {})
    claims: Json = {
        "iss": lms.issuer,
        "aud": tool.client_id,
        "iat": now,
        "exp": now + manner.id_token_life,
        "nonce": nonce,
        LTI + "version": "1.3.0",
        LTI + "deployment_id": tool.deployment_in(course),
        LTI + "target_link_uri": launch.url,
        LTI + "roles": manner.roles(person),
        LTI + "context": {
            "id": manner.context_id(course.id),
            "label": course.label,
            "title": course.title,
        },
        LTI + "launch_presentation": {
            "document_target": "iframe",
            "locale": "en",
            "return_url": manner.url("pages.course", course_id=course.id, **{"as": person.id}),
        },
    }
    if subject := manner.subject(person):
        claims["sub"] = subject
    if sourced_id := sis_id(tool, person):
        claims[LTI + "lis"] = {"person_sourcedid": sourced_id}
    if parameters:
        claims[LTI + "custom"] = manner.custom(launch, parameters)
    claims |= identity(tool, person) | manner.own_claims(launch)
    return claims | _services(launch) | _message(launch)


def _services(launch: Launch) -> Json:
    tool, course = launch.tool, launch.course
    claims: Json = {}
    if scopes := [scope for scope in tool.scopes if scope != READ_MEMBERS]:
        endpoint = {"scope": scopes, "lineitems": manner.service_url("line_items", tool, course)}
        if launch.activity and (item := launch.activity.line_item):
            endpoint["lineitem"] = manner.service_url("line_item", tool, course, item_id=item.id)
        claims[AGS_CLAIM] = endpoint
    if READ_MEMBERS in tool.scopes:
        claims[NRPS_CLAIM] = {
            "context_memberships_url": manner.service_url("members", tool, course),
            "service_versions": ["2.0"],
        }
    return claims


def _message(launch: Launch) -> Json:
    if launch.activity:
        link = {"id": manner.link_id(launch.activity), "title": launch.activity.title}
        return {LTI + "message_type": "LtiResourceLinkRequest", LTI + "resource_link": link}
    if launch.placement == NAVIGATION:
        link = {"id": manner.context_id(launch.course.id), "title": launch.course.title}
        return {LTI + "message_type": "LtiResourceLinkRequest", LTI + "resource_link": link}
    selection = secrets.token_urlsafe(16)
    lms.selections[selection] = launch
    settings = manner.deep_linking_settings(launch.placement or "")
    settings["deep_link_return_url"] = manner.url("deep_linking.finish", selection=selection)
    return {
        LTI + "message_type": "LtiDeepLinkingRequest",
        DEEP_LINKING + "deep_linking_settings": settings,
    }


# These are routed at each manner's own addresses.
VIEWS = {"auth": (auth, ["GET", "POST"]), "jwks": (jwks, ["GET"])}
