"""Access tokens: granting them, and knowing the tool that bears one."""

import secrets

import jwt
from flask import jsonify, request
from flask.typing import ResponseReturnValue

from lti_app.practice import tool_jwt
from lti_app.practice.current import lms, manner
from lti_app.practice.protocol import Refusal
from lti_app.practice.state import Tool

LIFE = 3600
ASSERTION_TYPE = "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"


def grant() -> ResponseReturnValue:
    form = request.form
    assertion = form.get("client_assertion", "")
    if (form.get("grant_type"), form.get("client_assertion_type")) != (
        "client_credentials",
        ASSERTION_TYPE,
    ):
        return jsonify(error="unsupported_grant_type"), 400
    try:
        client_id = jwt.decode(assertion, options={"verify_signature": False}).get("sub")
        tool = lms.tools.get(str(client_id))
        if tool is None or not tool.enabled:
            return jsonify(error="invalid_client"), 400
        scopes = manner.grant(tool, tool_jwt.verify(tool, assertion), form.get("scope", "").split())
    except (jwt.PyJWTError, Refusal) as error:
        return jsonify(error="invalid_request", error_description=str(error)), 400
    if not scopes:
        return jsonify(error="invalid_scope"), 400
    claims = {
        "sub": tool.client_id,
        "scopes": scopes,
        "until": lms.now().timestamp() + LIFE,
        "jti": secrets.token_hex(8),
    }
    token = jwt.encode(claims, lms.token_secret, "HS256")
    return jsonify(access_token=token, token_type="Bearer", expires_in=LIFE, scope=" ".join(scopes))


def bearer(*any_scope: str) -> Tool:
    token = (request.authorization.token if request.authorization else None) or ""
    try:
        claims = jwt.decode(token, lms.token_secret, ["HS256"])
    except jwt.PyJWTError as error:
        raise Refusal(401, "Invalid access token") from error
    tool = lms.tools.get(claims["sub"])
    if claims["until"] < lms.now().timestamp():
        raise Refusal(401, "Access token expired")
    if tool is None or not tool.enabled:
        raise Refusal(401, "Unknown or inactive tool")
    if not set(any_scope) & set(claims["scopes"]) & set(tool.scopes):
        raise Refusal(401, "Insufficient permissions")
    return tool
