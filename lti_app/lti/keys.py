"""The keys that Shortmark signs with."""

from datetime import timedelta
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.clock import now
from lti_app.models import Platform, ToolKey

# A new key is published this long before it signs, as platforms cache our keys.
NOTICE = timedelta(hours=1)
# An old key stays published this long after, for messages still on their way.
GRACE = timedelta(days=1)


def ensure_key(session: Session) -> None:
    if session.scalar(select(ToolKey.id).limit(1)) is None:
        add_key(session, notice=timedelta())


def add_key(session: Session, *, notice: timedelta = NOTICE) -> ToolKey:
    private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM
    key = ToolKey(
        private_pem=private.private_bytes(
            pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
        ).decode(),
        public_pem=private.public_key()
        .public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo)
        .decode(),
        signs_from=now() + notice,
    )
    session.add(key)
    return key


def public_key_set(session: Session) -> dict[str, Any]:
    keys = session.scalars(select(ToolKey).order_by(ToolKey.signs_from.desc())).all()
    published = []
    for key in keys:
        published.append(Registration.get_jwk(key.public_pem))
        if key.signs_from < now() - GRACE:
            break
    return {"keys": published}


def registration_for(session: Session, platform: Platform) -> Registration:
    """The platform and today's signing key, as pylti1p3 wants them."""
    key = session.scalars(
        select(ToolKey).where(ToolKey.signs_from <= now()).order_by(ToolKey.signs_from.desc())
    ).first()
    assert key, "`shortmark migrate` creates the first key"
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_login_url(platform.auth_url)
        .set_auth_token_url(platform.token_url)
        .set_key_set_url(platform.jwks_url)
        .set_tool_private_key(key.private_pem)
        .set_tool_public_key(key.public_pem)
    )
