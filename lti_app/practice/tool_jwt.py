"""Checking what a tool has signed."""

import jwt
import requests

from lti_app.practice.current import lms, manner
from lti_app.practice.protocol import Json, Refusal, read_number, read_object
from lti_app.practice.state import Tool


def verify(tool: Tool, token: str) -> Json:
    try:
        key = _key(tool, jwt.get_unverified_header(token).get("kid"))
        # Times are checked below, by the LMS's own clock; audiences by the caller.
        unchecked = ("aud", "exp", "iat", "nbf")
        options = {f"verify_{claim}": False for claim in unchecked}
        claims = jwt.decode(token, key, ["RS256"], options=options)  # type: ignore[arg-type]
    except jwt.PyJWTError as error:
        raise Refusal(400, f"The tool's JWT is invalid: {error}") from error

    now = int(lms.now().timestamp())
    for claim in ("iat", "nbf"):
        if int(read_number(claims.get(claim)) or 0) > now + manner.leeway:
            raise Refusal(400, f"Cannot handle token with {claim} in the future")
    expiry = read_number(claims.get("exp"))
    if expiry is not None and expiry <= now - manner.leeway:
        raise Refusal(400, "Expired token")
    return claims


def _key(tool: Tool, kid: str | None) -> jwt.PyJWK:
    if not kid:
        raise Refusal(400, "The tool's JWT has no kid")
    if not any(key.get("kid") == kid for key in tool.keys):
        tool.keys = _fetch_keys(tool.jwks_url)
    for key in tool.keys:
        if key.get("kid") == kid:
            return jwt.PyJWK(key, "RS256")
    raise Refusal(400, f"The tool's key set has no kid {kid}")


def _fetch_keys(url: str) -> list[Json]:
    try:
        with lms.waiting(), requests.Session() as session:
            session.trust_env = False
            reply = session.get(url, timeout=10, allow_redirects=False)
        reply.raise_for_status()
        return [read_object(key) for key in read_object(reply.json()).get("keys") or []]
    except requests.RequestException as error:
        raise Refusal(400, f"The tool's key set could not be read from {url}") from error
