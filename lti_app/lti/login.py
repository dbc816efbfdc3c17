"""The OIDC login that comes before each launch."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from urllib.parse import parse_qsl, urlencode, urlsplit

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import NotFound, Refusal
from lti_app.core.settings import Settings
from lti_app.core.tokens import hash_token, new_token
from lti_app.lti.message import is_test_site
from lti_app.models import Login, Platform

LIFETIME = timedelta(minutes=10)


@dataclass(frozen=True)
class BegunLogin:
    login: Login
    # For the browser to keep, and to show when the launch comes back.
    secret: str
    auth_url: str

    @property
    def auth_parameters(self) -> list[tuple[str, str]]:
        return parse_qsl(urlsplit(self.auth_url).query)


def begin_login(session: Session, settings: Settings, request: Mapping[str, str]) -> BegunLogin:
    for name in ("iss", "login_hint"):
        if not request.get(name):
            raise Refusal(f"This login has no {name}. Open Shortmark from a link in your course.")
    platform = _find_platform(session, request["iss"], request.get("client_id"))
    secret = new_token()
    login = Login(
        platform=platform,
        state=new_token(),
        nonce=new_token(),
        secret_hash=hash_token(secret),
        storage_target=request.get("lti_storage_target"),
        expires_at=now() + LIFETIME,
    )
    session.add(login)
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": settings.url("/lti/launch"),
        "state": login.state,
        "nonce": login.nonce,
        **{name: request[name] for name in ("login_hint", "lti_message_hint") if name in request},
    }
    separator = "&" if "?" in platform.auth_url else "?"
    return BegunLogin(login, secret, platform.auth_url + separator + urlencode(query))


def find_login(session: Session, state: str) -> Login:
    login = session.scalar(select(Login).where(Login.state == state, Login.expires_at > now()))
    if login is None:
        raise _spent()
    return login


def use_login(session: Session, login: Login) -> None:
    """Spend the state and nonce. Of two launches at once, only one gets through."""
    if session.scalar(delete(Login).filter_by(id=login.id).returning(Login.id)) is None:
        raise _spent()


def _spent() -> Refusal:
    return Refusal(
        "This launch is unknown, has expired or has already been used. "
        "Open the activity again from your course."
    )


def _find_platform(session: Session, issuer: str, client_id: str | None) -> Platform:
    query = select(Platform).filter_by(issuer=issuer)
    platforms = session.scalars(query.filter_by(client_id=client_id) if client_id else query).all()
    if not platforms:
        apart = " It is Canvas's beta or test site, which must be kept apart from live quizzes."
        raise NotFound(
            f"This LMS is not registered with Shortmark (issuer {issuer}, client id "
            f"{client_id or 'not given'}). Shortmark's administrator can register it."
            + (apart if is_test_site(issuer) else "")
        )
    if len(platforms) > 1:
        raise Refusal(f"{issuer} is registered more than once, and this login names no client id.")
    return platforms[0]
