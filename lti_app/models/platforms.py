"""LMS registrations, and the keys and logins that LTI needs."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_app.core.clock import now
from lti_app.models.base import Base


class Platform(Base):
    __tablename__ = "platforms"
    __table_args__ = (UniqueConstraint("issuer", "client_id"),)

    issuer: Mapped[str]
    client_id: Mapped[str]
    auth_url: Mapped[str]
    token_url: Mapped[str]
    jwks_url: Mapped[str]
    deployment_ids: Mapped[list[str]] = mapped_column(JSON, default=list)
    # Canvas mints a deployment for each account or course that installs the tool.
    any_deployment: Mapped[bool] = mapped_column(default=False)
    # The earlier registration whose institutions this one shares.
    linked_to_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)


class Institution(Base):
    """What people and courses belong to. One Canvas registration can serve several."""

    __tablename__ = "institutions"
    __table_args__ = (UniqueConstraint("platform_id", "guid"),)

    platform_id: Mapped[int] = mapped_column(ForeignKey("platforms.id"))
    guid: Mapped[str]
    name: Mapped[str] = mapped_column(default="")
    # The LMS's product family code, such as "canvas" or "moodle".
    product: Mapped[str] = mapped_column(default="")
    throttled_until: Mapped[datetime | None]


class Invitation(Base):
    """Permission to register one platform."""

    __tablename__ = "invitations"

    token_hash: Mapped[str] = mapped_column(unique=True)
    note: Mapped[str] = mapped_column(default="")
    expires_at: Mapped[datetime]
    used_at: Mapped[datetime | None]
    platform_id: Mapped[int | None] = mapped_column(ForeignKey("platforms.id"))


class ToolKey(Base):
    __tablename__ = "tool_keys"

    sealed_private_pem: Mapped[str]
    public_pem: Mapped[str]
    signs_from: Mapped[datetime]


class Login(Base):
    """An OIDC login that waits for its launch, and is deleted by it."""

    __tablename__ = "logins"

    platform_id: Mapped[int] = mapped_column(ForeignKey("platforms.id"))
    state: Mapped[str] = mapped_column(unique=True)
    nonce: Mapped[str]
    # The browser that began the login holds the secret.
    secret_hash: Mapped[str]
    storage_target: Mapped[str | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)

    platform: Mapped[Platform] = relationship()
