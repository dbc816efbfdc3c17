"""Checks a launch's id_token.

pylti1p3 checks the message. The signature is checked here with PyJWT, because pylti1p3 allows no
clock leeway, accepts a token without an expiry, and never fetches a rotated key.
"""

import time
from typing import Any

import jwt
import requests
from pylti1p3.exception import LtiException
from pylti1p3.message_validators import DeepLinkMessageValidator, ResourceMessageValidator

from lti_app.core.errors import Forbidden, Refusal
from lti_app.lti import names
from lti_app.lti.http import LmsSession
from lti_app.lti.message import Message
from lti_app.lti.text import storable
from lti_app.models import Login, Platform

LEEWAY_SECONDS = 30
KEY_SET_SECONDS = 3600

_VALIDATORS = {
    names.RESOURCE_LINK_REQUEST: ResourceMessageValidator(),
    names.DEEP_LINKING_REQUEST: DeepLinkMessageValidator(),
}
_JWT_PROBLEMS: dict[type[jwt.PyJWTError], str] = {
    jwt.ExpiredSignatureError: "it has expired. If that keeps happening, a server's clock is wrong",
    jwt.ImmatureSignatureError: "it is dated in the future, so a server's clock is wrong",
    jwt.InvalidSignatureError: "its signature is not the LMS's",
    jwt.InvalidAlgorithmError: "its signature is not of a kind that LTI allows",
    jwt.InvalidAudienceError: "it is meant for another client id",
    jwt.InvalidIssuerError: "it comes from another issuer",
}

# By address: when the key set was fetched, and its keys.
_key_sets: dict[str, tuple[float, list[jwt.PyJWK]]] = {}


class InvalidLaunch(Refusal):
    def __init__(self, problem: str) -> None:
        super().__init__(f"This launch was refused: {storable(problem).rstrip('.')}.")


def verify_launch(login: Login, id_token: str) -> Message:
    platform = login.platform
    try:
        claims = _decode(platform, id_token)
    except jwt.PyJWTError as error:
        problem = _JWT_PROBLEMS.get(type(error), f"its token is malformed ({error})")
        raise InvalidLaunch(problem) from error

    if claims["nonce"] != login.nonce:
        raise InvalidLaunch("its nonce belongs to another login")
    if claims.get("azp", platform.client_id) != platform.client_id:
        raise InvalidLaunch(_JWT_PROBLEMS[jwt.InvalidAudienceError])
    message = Message(claims)
    _check_deployment(platform, message.deployment_id)
    _check_message(message)
    return message


def _decode(platform: Platform, id_token: str) -> dict[str, Any]:
    if not jwt.get_unverified_header(id_token).get("kid"):
        raise InvalidLaunch("its token does not name the key that signed it (it has no kid)")
    fetched_at, keys = _key_sets.get(platform.jwks_url, (0.0, []))
    if keys and time.monotonic() - fetched_at < KEY_SET_SECONDS:
        try:
            return _decode_with(keys, platform, id_token)
        except jwt.InvalidSignatureError:
            pass  # The LMS may have rotated its keys.
    keys = _fetch_keys(platform)
    _key_sets[platform.jwks_url] = (time.monotonic(), keys)
    return _decode_with(keys, platform, id_token)


def _decode_with(keys: list[jwt.PyJWK], platform: Platform, id_token: str) -> dict[str, Any]:
    key_id = jwt.get_unverified_header(id_token)["kid"]
    key = next((k for k in keys if k.key_type == "RSA" and k.key_id == key_id), None)
    if key is None:
        raise jwt.InvalidSignatureError
    return jwt.decode(
        id_token,
        key.key,
        algorithms=["RS256", "RS384", "RS512"],
        audience=platform.client_id,
        issuer=platform.issuer,
        leeway=LEEWAY_SECONDS,
        # A visitor who is not signed in to Canvas has no subject.
        options={"require": ["exp", "iat", "nonce"], "verify_sub": False},
    )


def _fetch_keys(platform: Platform) -> list[jwt.PyJWK]:
    try:
        with LmsSession.to(platform) as http:
            response = http.get(platform.jwks_url)
        response.raise_for_status()
        return jwt.PyJWKSet(response.json()["keys"]).keys
    except (requests.RequestException, jwt.PyJWTError, KeyError, TypeError) as error:
        raise InvalidLaunch(
            f"the LMS's keys could not be read from {platform.jwks_url}. Try again in a minute"
        ) from error


def _check_deployment(platform: Platform, deployment_id: str) -> None:
    if not deployment_id:
        raise InvalidLaunch("it names no deployment id")
    if not platform.any_deployment and deployment_id not in platform.deployment_ids:
        raise Forbidden(
            f"Deployment {deployment_id} is not registered with Shortmark. "
            "Shortmark's administrator can add it."
        )


def _check_message(message: Message) -> None:
    message_type = message.text(names.CLAIM + "message_type")
    if message_type not in _VALIDATORS:
        raise InvalidLaunch(f"Shortmark does not handle the message type {message_type!r}")
    try:
        # pylti1p3 insists on a subject. Its absence is met later, with an invitation to sign in.
        _VALIDATORS[message_type].validate({**message.claims, "sub": "checked later"})
    except LtiException as error:
        raise InvalidLaunch(f"the message is incomplete ({error})") from error
    except (AttributeError, TypeError) as error:
        raise InvalidLaunch("one of its claims has the wrong shape") from error
    if not message.text("id", "context"):
        raise InvalidLaunch("it names no course. Open Shortmark from inside a course")
