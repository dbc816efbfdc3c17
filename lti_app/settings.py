"""The SHORTMARK_* variables."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from lti_app.errors import Refusal

DEFAULT_PORT = 8000


@dataclass(frozen=True)
class Settings:
    home: Path
    database_url: str
    broker_url: str
    base_url: str
    allow_loopback: bool = False

    @classmethod
    def from_environment(cls, environment: Mapping[str, str] = os.environ) -> "Settings":
        home = Path(environment.get("SHORTMARK_HOME") or "~/.shortmark").expanduser().resolve()
        return cls(
            home=home,
            database_url=environment.get("SHORTMARK_DATABASE_URL")
            or f"sqlite:///{home / 'shortmark.db'}",
            broker_url=environment.get("SHORTMARK_BROKER_URL")
            or f"sqla+sqlite:///{home / 'queue.db'}",
            base_url=_base_url(
                environment.get("SHORTMARK_BASE_URL") or f"http://127.0.0.1:{DEFAULT_PORT}"
            ),
            allow_loopback=environment.get("SHORTMARK_ALLOW_LOOPBACK", "").lower()
            in {"1", "true", "yes"},
        )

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
