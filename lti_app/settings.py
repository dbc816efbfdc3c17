"""The SHORTMARK_* variables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from lti_app.errors import Refusal

DEFAULT_PORT = 8000
SHORTEST_SECRET = 32
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str
    broker_url: str
    base_url: str
    allow_loopback: bool = False
    secret_keys: tuple[str, ...] = field(default=(), repr=False)
    metrics_token: str = field(default="", repr=False)
    frame_ancestors: tuple[str, ...] = ()
    retention_days: int | None = None
    log_level: str = "INFO"

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        def get(name: str) -> str:
            return environment.get(f"SHORTMARK_{name}", "").strip()

        def is_on(name: str) -> bool:
            return get(name).lower() in {"1", "true", "yes"}

        home = Path(get("HOME") or "~/.shortmark").expanduser().resolve()
        settings = cls(
            home=home,
            database_url=_database_url(get("DATABASE_URL") or f"sqlite:///{home / 'shortmark.db'}"),
            broker_url=get("BROKER_URL") or f"sqla+sqlite:///{home / 'queue.db'}",
            base_url=_base_url(get("BASE_URL") or f"http://127.0.0.1:{DEFAULT_PORT}"),
            allow_loopback=is_on("ALLOW_LOOPBACK"),
            secret_keys=tuple(get("SECRET_KEY").split()),
            metrics_token=get("METRICS_TOKEN"),
            frame_ancestors=tuple(get("FRAME_ANCESTORS").split()),
            retention_days=_days(get("RETENTION_DAYS")),
            log_level=get("LOG_LEVEL").upper() or "INFO",
        )
        if settings.log_level not in LOG_LEVELS:
            raise Refusal(f"SHORTMARK_LOG_LEVEL must be one of {', '.join(LOG_LEVELS)}.")
        if any(len(secret) < SHORTEST_SECRET for secret in settings.secret_keys):
            raise Refusal(f"SHORTMARK_SECRET_KEY needs at least {SHORTEST_SECRET} characters.")
        is_embedded = settings.database_url.startswith("sqlite")
        if is_on("PRODUCTION") or not (is_embedded or settings.is_loopback):
            settings._check_for_production()
        return settings

    def _check_for_production(self) -> None:
        if not self.is_https:
            raise Refusal(f"In production SHORTMARK_BASE_URL must be https, not {self.base_url}.")
        if not self.secret_keys:
            raise Refusal(
                "In production SHORTMARK_SECRET_KEY must be set. `openssl rand -hex 32` makes one."
            )

    @property
    def is_loopback(self) -> bool:
        return urlsplit(self.base_url).hostname in {"127.0.0.1", "localhost", "::1"}

    @property
    def is_https(self) -> bool:
        return self.base_url.startswith("https:")

    def url(self, path: str) -> str:
        return self.base_url + path


def _base_url(value: str) -> str:
    """The address as a browser writes it in an Origin header."""
    parts = urlsplit(value.strip().lower())
    if parts.scheme not in {"http", "https"} or not parts.hostname or parts.path.strip("/"):
        raise Refusal(
            f"SHORTMARK_BASE_URL is {value!r}. It must be an address with no path, "
            "such as https://shortmark.example.edu."
        )
    default_port = ":443" if parts.scheme == "https" else ":80"
    return f"{parts.scheme}://{parts.netloc.removesuffix(default_port)}"


def _database_url(value: str) -> str:
    scheme, separator, rest = value.partition("://")
    if scheme in {"postgres", "postgresql"}:
        return f"postgresql+psycopg://{rest}"
    if not separator or not scheme.startswith(("postgresql+", "sqlite")):
        raise Refusal("SHORTMARK_DATABASE_URL must begin with postgresql:// or sqlite:///.")
    return value


def _days(value: str) -> int | None:
    if value and not (value.isdecimal() and 0 < int(value) < 100_000):
        raise Refusal(f"SHORTMARK_RETENTION_DAYS is {value!r}. It must be a number of days.")
    return int(value) if value else None
