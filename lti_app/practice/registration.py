"""Installing a tool: by hand, or by dynamic registration from the admin's page."""

import secrets
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode, urlsplit

from flask import Blueprint, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lti_app.practice.current import lms, manner, require, viewer
from lti_app.practice.protocol import (
    PLATFORM_CONFIGURATION,
    SCOPES,
    TOOL_CONFIGURATION,
    Json,
    Refusal,
    is_loopback,
    read_object,
)
from lti_app.practice.services import service
from lti_app.practice.state import Tool, find

blueprint = Blueprint("admin", __name__, url_prefix="/admin")


def add_tool(client_id: str | None, deployment_id: str | None, **settings: Any) -> Tool:
    for url in (settings["login_url"], settings["jwks_url"], *settings["redirect_uris"]):
        _require_loopback(url)
    if client_id in lms.tools:
        raise Refusal(400, f"The client id {client_id} is taken.")
    id = lms.next_id("tool")
    tool = Tool(
        id=id,
        client_id=client_id or manner.new_client_id(id),
        deployment_id=deployment_id or manner.new_deployment_id(id),
        **settings,
    )
    lms.tools[tool.client_id] = tool
    return tool


@blueprint.before_request
def admins_only() -> None:
    require(viewer().role == "admin", "manage tools")


@blueprint.get("")
def tools() -> str:
    return render_template("admin.html")


@blueprint.post("/register")
def open_link() -> str:
    link = request.form.get("link", "").strip()
    _require_loopback(link)
    token = secrets.token_urlsafe(24)
    lms.registration_tokens[token] = lms.now() + timedelta(hours=1)
    added = {"openid_configuration": manner.url("configuration"), "registration_token": token}
    parts = urlsplit(link)
    query = "&".join(filter(None, [parts.query, urlencode(added)]))
    return render_template("register.html", frame_url=parts._replace(query=query).geturl())


@blueprint.post("/tools/<client_id>")
def switch(client_id: str) -> ResponseReturnValue:
    find(lms.tools, client_id, "tool").enabled = request.form.get("enabled") == "yes"
    return redirect(url_for(".tools"), 303)


@service
def configuration() -> ResponseReturnValue:
    return jsonify(
        {
            "issuer": lms.issuer,
            "authorization_endpoint": manner.url("auth"),
            "token_endpoint": manner.url("token"),
            "jwks_uri": manner.url("jwks"),
            "registration_endpoint": manner.url("register"),
            "token_endpoint_auth_methods_supported": ["private_key_jwt"],
            "token_endpoint_auth_signing_alg_values_supported": ["RS256"],
            "id_token_signing_alg_values_supported": ["RS256"],
            "scopes_supported": [*SCOPES, "openid"],
            "response_types_supported": ["id_token"],
            "subject_types_supported": ["public"],
            "claims_supported": ["sub", "iss", "name", "given_name", "family_name", "email"],
            PLATFORM_CONFIGURATION: manner.platform_configuration(),
        }
    )


@service
def register() -> ResponseReturnValue:
    token = (request.authorization.token if request.authorization else None) or ""
    if token not in lms.registration_tokens or lms.registration_tokens[token] < lms.now():
        raise Refusal(401, "The registration token is unknown, used or expired")
    body = read_object(request.get_json(silent=True))
    if fault := _standard_fault(body):
        raise Refusal(manner.invalid_registration, fault)
    placements, anonymous = manner.read_registration(body)
    settings = body[TOOL_CONFIGURATION]
    tool = add_tool(
        None,
        None,
        name=body["client_name"],
        login_url=body["initiate_login_uri"],
        redirect_uris=body["redirect_uris"],
        jwks_url=body["jwks_uri"],
        launch_url=settings.get("target_link_uri") or body["redirect_uris"][0],
        placements=placements,
        custom=read_object(settings.get("custom_parameters")),
        scopes=[scope for scope in SCOPES if scope in str(body.get("scope", "")).split()],
        anonymous=anonymous,
        enabled=False,
    )
    del lms.registration_tokens[token]
    return jsonify(manner.registration_reply(tool, body | {"client_id": tool.client_id}))


def _standard_fault(body: Json) -> str | None:
    for name in ("client_name", "initiate_login_uri", "jwks_uri", "redirect_uris"):
        if not body.get(name):
            return f"missing required attribute {name}"
    sound = {
        "tool_configuration": isinstance(body.get(TOOL_CONFIGURATION), dict),
        "redirect_uris": isinstance(body["redirect_uris"], list),
        "response_types": "id_token" in (body.get("response_types") or []),
        "token_endpoint_auth_method": body.get("token_endpoint_auth_method") == "private_key_jwt",
        "application_type": body.get("application_type", "web") == "web",
    }
    return next((f"invalid_{name}" for name in sound if not sound[name]), None)


def _require_loopback(url: object) -> None:
    if not is_loopback(url):
        raise Refusal(400, f"The practice LMS talks only to tools on this computer, not {url!r}.")


VIEWS = {"configuration": (configuration, ["GET"]), "register": (register, ["POST"])}
