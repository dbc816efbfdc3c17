"""The keys that Shortmark signs with."""

from datetime import timedelta
from typing import Any

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from pylti1p3.registration import Registration
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.vault import Vault
from lti_app.models import Platform, ToolKey

# A new key is published this long before it signs, as platforms cache our keys.
NOTICE = timedelta(hours=1)
# An old key stays published this long after, for messages still on their way.
GRACE = timedelta(days=1)


def ensure_key(session: Session) -> None:
    """Create the first key, or seal the keys again in case the secret has been replaced."""
    vault = _vault(session)
    keys = session.scalars(select(ToolKey)).all()
    for key in keys:
        key.sealed_private_pem = vault.seal(vault.open(key.sealed_private_pem))
    if not keys:
        add_key(session, notice=timedelta())


def replace_keys(session: Session) -> ToolKey:
    """For a leaked key or a lost secret: the old keys are withdrawn at once."""
    session.execute(delete(ToolKey))
    return add_key(session, notice=timedelta())


def add_key(session: Session, *, notice: timedelta = NOTICE) -> ToolKey:
    private = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    pem = serialization.Encoding.PEM
    plain = private.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    key = ToolKey(
        sealed_private_pem=_vault(session).seal(plain.decode()),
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


def signing_key(session: Session) -> tuple[str, str]:
    """Today's private and public key."""
    key = session.scalars(
        select(ToolKey).where(ToolKey.signs_from <= now()).order_by(ToolKey.signs_from.desc())
    ).first()
    if key is None:
        raise Refusal("Shortmark has no signing key. Run `shortmark migrate`.")
    return _vault(session).open(key.sealed_private_pem), key.public_pem


def registration_for(session: Session, platform: Platform) -> Registration:
    """The platform and our key, as pylti1p3 wants them."""
    private_pem, public_pem = signing_key(session)
    return (
        Registration()
        .set_issuer(platform.issuer)
        .set_client_id(platform.client_id)
        .set_auth_login_url(platform.auth_url)
        .set_auth_token_url(platform.token_url)
        .set_key_set_url(platform.jwks_url)
        .set_tool_private_key(private_pem)
        .set_tool_public_key(public_pem)
    )


def _vault(session: Session) -> Vault:
    return session.info["vault"]
