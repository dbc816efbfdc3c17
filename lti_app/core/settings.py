"""The SHORTMARK_* variables."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from kombu import Connection
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from lti_app.core.errors import Refusal

DEFAULT_PORT = 8000
MAX_PORT = 65535
MIN_SECRET_LENGTH = 32
MAX_READER_CONCURRENCY = 64
LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")


@dataclass(frozen=True)
class ReaderSettings:
    """The second reader: a language model on an OpenAI-compatible server."""

    url: str
    model: str
    key: str = field(default="", repr=False)
    concurrency: int = 4
    daily_limit: int = 10_000
    timeout: float = 60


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
    second_reader: ReaderSettings | None = None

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
            broker_url=_broker_url(get("BROKER_URL")) or f"sqla+sqlite:///{home / 'queue.db'}",
            base_url=_base_url(get("BASE_URL") or f"http://127.0.0.1:{DEFAULT_PORT}"),
            allow_loopback=is_on("ALLOW_LOOPBACK"),
            secret_keys=tuple(get("SECRET_KEY").split()),
            metrics_token=get("METRICS_TOKEN"),
            frame_ancestors=tuple(get("FRAME_ANCESTORS").split()),
            retention_days=_days(get("RETENTION_DAYS")),
            log_level=get("LOG_LEVEL").upper() or "INFO",
            second_reader=_second_reader(get),
        )
        if settings.log_level not in LOG_LEVELS:
            raise Refusal(f"SHORTMARK_LOG_LEVEL must be one of {', '.join(LOG_LEVELS)}.")
        for origin in settings.frame_ancestors:
            _check_address("FRAME_ANCESTORS", origin.removesuffix(":*"))
        if any(len(secret) < MIN_SECRET_LENGTH for secret in settings.secret_keys):
            raise Refusal(f"SHORTMARK_SECRET_KEY needs at least {MIN_SECRET_LENGTH} characters.")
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
    _check_address("BASE_URL", value)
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
        value = f"postgresql+psycopg://{rest}"
    elif not separator or not scheme.startswith(("postgresql+", "sqlite")):
        raise Refusal("SHORTMARK_DATABASE_URL must begin with postgresql:// or sqlite:///.")
    try:
        url = make_url(value)
        url.get_dialect().import_dbapi()
    except ValueError:
        raise _bad_address("DATABASE_URL") from None
    except (ArgumentError, ImportError):
        raise Refusal(f"SHORTMARK_DATABASE_URL names {scheme}, which is not installed.") from None
    if url.port is not None and not 0 < url.port <= MAX_PORT:
        raise _bad_address("DATABASE_URL")
    return value


def _broker_url(value: str) -> str:
    # Celery takes several, to fail over between.
    for address in filter(None, value.split(";")):
        _check_address("BROKER_URL", address)
        try:
            Connection(address).get_transport_cls()
        except (KeyError, ImportError, ValueError):
            example = "such as redis://host/0"
            raise Refusal(f"SHORTMARK_BROKER_URL must be an address {example}.") from None
    return value


def _second_reader(get: Callable[[str], str]) -> ReaderSettings | None:
    url, model, key = get("LLM_URL"), get("LLM_MODEL"), get("LLM_KEY")
    if not (url or model):
        return None
    if not (url and model):
        raise Refusal("A second reader needs both SHORTMARK_LLM_URL and SHORTMARK_LLM_MODEL.")
    _check_address("LLM_URL", url)
    parts = urlsplit(url)
    if parts.scheme not in {"http", "https"} or not parts.hostname or "@" in parts.netloc:
        raise Refusal(
            "SHORTMARK_LLM_URL must be an address with no password in it, such as "
            "http://llm.example.edu:8080/v1. A key goes in SHORTMARK_LLM_KEY."
        )
    if not (key.isascii() and key.isprintable()):
        raise Refusal("SHORTMARK_LLM_KEY has a character that no key can have.")

    def count(name: str, most: int) -> int:
        variable = f"LLM_{name.upper()}"
        value = get(variable) or str(getattr(ReaderSettings, name))
        if not (value.isdecimal() and 0 < int(value) <= most):
            raise Refusal(
                f"SHORTMARK_{variable} is {value!r}. It must be a whole number from 1 to {most:,}."
            )
        return int(value)

    return ReaderSettings(
        url,
        model,
        key,
        concurrency=count("concurrency", MAX_READER_CONCURRENCY),
        daily_limit=count("daily_limit", 1_000_000_000),
        timeout=count("timeout", 3600),
    )


def _check_address(name: str, value: str) -> None:
    try:
        is_sound = urlsplit(value).port != 0
    except ValueError:
        is_sound = False
    if not is_sound:
        raise _bad_address(name)


def _bad_address(name: str) -> Refusal:
    """The value is not repeated, as it may hold a password."""
    return Refusal(
        f"SHORTMARK_{name} has a bad host or port. A port is a number from 1 to {MAX_PORT}."
    )


def _days(value: str) -> int | None:
    if value and not (value.isdecimal() and 0 < int(value) < 100_000):
        raise Refusal(f"SHORTMARK_RETENTION_DAYS is {value!r}. It must be a number of days.")
    return int(value) if value else None
