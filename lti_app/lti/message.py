"""A verified launch, in our own words."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs, urlsplit

from lti_app.lti import names
from lti_app.lti.roles import course_role
from lti_app.models import Terms
from lti_app.roles import Role

CANVAS = "canvas"
MOODLE = "moodle"


@dataclass(frozen=True)
class Message:
    claims: dict[str, Any]

    def text(self, name: str, claim: str | None = None) -> str:
        """A field of a claim, or a top-level claim; empty when it is absent."""
        value = (self._object(claim) if claim else self.claims).get(name)
        return str(value).replace("\0", "") if isinstance(value, str | int) else ""

    def _object(self, claim: str) -> dict[str, Any]:
        value = self.claims.get(claim if ":" in claim else names.CLAIM + claim)
        return value if isinstance(value, dict) else {}

    def _strings(self, value: object) -> list[str]:
        return [item for item in value if isinstance(item, str)] if isinstance(value, list) else []

    @property
    def deployment_id(self) -> str:
        return self.text(names.CLAIM + "deployment_id")

    @property
    def product(self) -> str:
        return self.text("product_family_code", "tool_platform").lower()

    @property
    def institution_guid(self) -> str:
        # A Moodle is one institution, and its guid changes with a setting of the tool.
        return "" if self.product == MOODLE else self.text("guid", "tool_platform")

    @property
    def name(self) -> str:
        return self.text("name") or f"{self.text('given_name')} {self.text('family_name')}".strip()

    @property
    def role(self) -> Role:
        return course_role(self._strings(self.claims.get(names.CLAIM + "roles")))

    @property
    def scopes(self) -> list[str]:
        return self._strings(self._object(names.AGS_CLAIM).get("scope"))

    @property
    def deep_linking(self) -> dict[str, Any] | None:
        is_request = self.text(names.CLAIM + "message_type") == names.DEEP_LINKING_REQUEST
        return self._object(names.DEEP_LINKING_CLAIM) if is_request else None

    def custom(self, name: str) -> str:
        value = self.text(name, "custom")
        return "" if value.startswith("$") else value

    def in_target(self, name: str) -> str:
        """A query parameter of the link's address."""
        query = parse_qs(urlsplit(self.text(names.CLAIM + "target_link_uri")).query)
        return query.get(name, [""])[0]

    @property
    def quiz_key(self) -> str:
        return self.custom("quiz") or self.in_target("quiz")

    @property
    def course_history(self) -> list[str]:
        """The ids of the courses that this one was copied from, the most recent first."""
        return [part.strip() for part in self.custom("course_history").split(",") if part.strip()]

    @property
    def terms(self) -> Terms:
        return Terms(
            opens_at=self._time("opens_at"),
            due_at=self._time("due_at"),
            locks_at=self._time("locks_at"),
            attempts=self.count("attempts") or None,
        )

    def count(self, name: str) -> int:
        # Canvas sends numbers as text, and -1 for "unlimited".
        value = self.custom(name)
        return int(value) if value.isdecimal() and len(value) < 10 else 0

    def _time(self, name: str) -> datetime | None:
        try:
            time = datetime.fromisoformat(self.custom(name))
        except ValueError:
            return None
        return time if time.tzinfo else time.replace(tzinfo=UTC)
