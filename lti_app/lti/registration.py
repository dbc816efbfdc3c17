"""Dynamic registration, by invitation."""

from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import requests
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Forbidden, Refusal
from lti_app.core.settings import Settings
from lti_app.core.tokens import hash_token, new_token
from lti_app.db.audit import audit
from lti_app.lti import names
from lti_app.lti.configuration import registration_request
from lti_app.lti.http import LmsSession, check_address, names_loopback
from lti_app.lti.message import CANVAS
from lti_app.lti.platforms import add_platform
from lti_app.lti.text import storable
from lti_app.models import Invitation, Platform

INVITATION_LIFETIME = timedelta(days=7)

_PLATFORM_CONFIGURATION = "https://purl.imsglobal.org/spec/lti-platform-configuration"
# Hosted Canvas has one issuer, and serves each institution from a name under this domain.
_CANVAS_DOMAIN = ".instructure.com"
# Every Blackboard has one issuer too, and tools are registered in its maker's developer portal.
_BLACKBOARD_HOST = "blackboard.com"
_BLACKBOARD_PORTALS = ("developer.blackboard.com", "developer.anthology.com")


def invite(session: Session, settings: Settings, note: str = "") -> str:
    """A link that registers one platform."""
    token = new_token()
    session.add(
        Invitation(token_hash=hash_token(token), note=note, expires_at=now() + INVITATION_LIFETIME)
    )
    return settings.url(f"/lti/register?invitation={token}")


def find_invitation(session: Session, token: str) -> Invitation:
    invitation = session.scalar(select(Invitation).filter_by(token_hash=hash_token(token)))
    if invitation is None or invitation.used_at or invitation.expires_at < now():
        raise _no_invitation()
    return invitation


def use_invitation(session: Session, invitation: Invitation, platform: Platform) -> None:
    used = session.scalar(
        update(Invitation)
        .filter_by(id=invitation.id, used_at=None)
        .values(used_at=now(), platform_id=platform.id)
        .returning(Invitation.id)
    )
    if used is None:
        raise _no_invitation()
    audit(
        session,
        f"The holder of invitation {invitation.id}",
        f"Registered platform {platform.id}: {platform.issuer}, client id {platform.client_id}.",
    )


def _no_invitation() -> Forbidden:
    return Forbidden(
        "Registering needs an invitation, and this one is missing, used or expired. "
        "Shortmark's administrator can make one with `shortmark platform invite`."
    )


def register(
    session: Session,
    settings: Settings,
    invitation: Invitation,
    configuration_url: str,
    registration_token: str,
) -> Platform:
    allow_loopback = settings.allow_loopback and names_loopback(configuration_url)
    with LmsSession(allow_loopback=allow_loopback) as http:
        if registration_token:
            http.headers["Authorization"] = f"Bearer {registration_token}"
        lms = _ask(http, "GET", configuration_url)
        issuer = _required(lms, "issuer")
        check_issuer(issuer, configuration_url)
        urls = {
            "auth_url": _required(lms, "authorization_endpoint"),
            "token_url": _required(lms, "token_endpoint"),
            "jwks_url": _required(lms, "jwks_uri"),
        }
        for url in urls.values():
            check_address(url, allow_loopback=settings.allow_loopback)
        is_canvas = _part(lms, _PLATFORM_CONFIGURATION).get("product_family_code") == CANVAS
        reply = _ask(
            http,
            "POST",
            _required(lms, "registration_endpoint"),
            json=registration_request(settings, is_canvas=is_canvas),
        )

    # Canvas gives the deployment at the top level, if at all; Moodle in the tool's configuration.
    deployment_id = reply.get("deployment_id") or _part(reply, names.TOOL_CONFIGURATION).get(
        "deployment_id"
    )
    platform = add_platform(
        session,
        allow_loopback=settings.allow_loopback,
        issuer=issuer,
        client_id=_required(reply, "client_id"),
        auth_url=urls["auth_url"],
        token_url=urls["token_url"],
        jwks_url=urls["jwks_url"],
        deployment_ids=[str(deployment_id)] if deployment_id else [],
        any_deployment=is_canvas or not deployment_id,
    )
    use_invitation(session, invitation, platform)
    return platform


def register_moodle_by_hand(
    session: Session,
    settings: Settings,
    invitation: Invitation,
    *,
    site_url: str,
    client_id: str,
    deployment_id: str,
) -> Platform:
    """Register a Moodle course tool from what its Edit page shows, in the form and the address."""
    site_url = site_url.strip().partition("/mod/lti")[0].rstrip("/")
    if not deployment_id.strip():
        raise Refusal("The deployment ID is missing.")
    platform = add_platform(
        session,
        allow_loopback=settings.allow_loopback,
        issuer=site_url,
        client_id=client_id.strip(),
        auth_url=f"{site_url}/mod/lti/auth.php",
        token_url=f"{site_url}/mod/lti/token.php",
        jwks_url=f"{site_url}/mod/lti/certs.php",
        deployment_ids=[deployment_id.strip()],
    )
    use_invitation(session, invitation, platform)
    return platform


def _ask(http: LmsSession, method: str, url: str, **options: Any) -> dict[str, Any]:
    # The query can hold the registration token, so messages leave it out.
    shown = url.partition("?")[0]
    try:
        response = http.request(method, url, allow_redirects=False, **options)
    except (requests.RequestException, ValueError) as error:
        raise Refusal(f"The LMS could not be reached at {shown}.") from error
    if not 200 <= response.status_code < 300:
        raise Refusal(
            f"The LMS answered {response.status_code} {response.reason} at {shown}. "
            "Start the registration again from the LMS; the invitation is still good."
        )
    try:
        body = response.json()
    except ValueError:
        body = None
    if not isinstance(body, dict):
        raise Refusal(f"The LMS's reply at {shown} is not a JSON object.")
    return storable(body)


def _required(reply: dict[str, Any], name: str) -> str:
    value = reply.get(name)
    if not isinstance(value, str | int) or not value:
        raise Refusal(f"The LMS's reply has no {name}.")
    return str(value)


def _part(reply: dict[str, Any], name: str) -> dict[str, Any]:
    part = reply.get(name)
    return part if isinstance(part, dict) else {}


def check_issuer(issuer: str, configuration_url: str) -> None:
    """An LMS may register only as itself, and Blackboard's portal as Blackboard.

    Canvas is the exception: hosted or not, it calls itself canvas.instructure.com. That is safe
    because a platform is its issuer and client id together, and a registration replaces none.
    """
    try:
        issuer_parts = urlsplit(issuer)
    except ValueError:
        raise Refusal(f"The LMS's issuer, {issuer!r}, is not a web address.") from None
    host = urlsplit(configuration_url).netloc
    is_blackboard = issuer_parts.netloc == _BLACKBOARD_HOST and host in _BLACKBOARD_PORTALS
    is_own = issuer_parts.netloc == host or is_blackboard
    if not is_own and not issuer_parts.netloc.endswith(_CANVAS_DOMAIN):
        raise Refusal(
            f"The LMS calls itself {issuer}, but its configuration is on another host, {host}."
        )
