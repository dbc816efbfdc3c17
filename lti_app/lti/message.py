"""A verified launch, in our own words."""

import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs

from lti_app.core.roles import Role
from lti_app.lti import names
from lti_app.lti.roles import launch_role
from lti_app.lti.text import storable
from lti_app.models import Terms

CANVAS = "canvas"
MOODLE = "moodle"
BRIGHTSPACE = "desire2learn"
# By its version, Sakai calls itself this or "sakailms.org".
SAKAI = "sakai"


def is_test_site(issuer: str) -> bool:
    """Canvas's beta and test sites are copies of the live one, with the same ids throughout."""
    return issuer.rstrip("/").endswith((".beta.instructure.com", ".test.instructure.com"))


class Message:
    def __init__(self, claims: dict[str, Any]) -> None:
        self.claims: dict[str, Any] = storable(claims)

    def text(self, name: str, claim: str | None = None) -> str:
        """A field of a claim, or a top-level claim; empty when it is absent."""
        value = (self._object(claim) if claim else self.claims).get(name)
        return str(value) if isinstance(value, str | int) else ""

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
    def is_from_test_site(self) -> bool:
        return is_test_site(self.text("iss"))

    @property
    def lti_roles(self) -> list[str]:
        return self._strings(self.claims.get(names.CLAIM + "roles"))

    @property
    def permissions(self) -> list[str] | None:
        """What Canvas lets this person do in this course. None if it does not say."""
        value = self.text("permissions", "custom")
        if "permissions" not in self._object("custom") or value.startswith("$"):
            return None
        return value.split(",")

    @property
    def role(self) -> Role:
        return launch_role(self.lti_roles, self.permissions or [])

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
        query = self.text(names.CLAIM + "target_link_uri").partition("#")[0].partition("?")[2]
        return storable(parse_qs(query).get(name, [""])[0])

    @property
    def quiz_key(self) -> str:
        return self.custom("quiz") or self.in_target("quiz")

    @property
    def course_history(self) -> list[str]:
        """The ids of the courses that this one was copied from, the most recent first."""
        return [part.strip() for part in self.custom("course_history").split(",") if part.strip()]

    @property
    def groups(self) -> dict[str, str] | None:
        """This person's sections or groups, as names by id. None if the LMS does not say."""
        for name, noun in (("section_ids", "Section"), ("group_ids", "Moodle group")):
            if name in self._object("custom") and not self.text(name, "custom").startswith("$"):
                ids = [part.strip() for part in self.custom(name).split(",") if part.strip()]
                # Moodle sends no names. Canvas's are in the order of the ids' values.
                ids.sort(key=lambda each: (len(each), each))
                titles = self._section_names()
                if len(titles) != len(ids):
                    titles = [f"{noun} {each}" for each in ids]
                return dict(zip(ids, titles, strict=True))
        return None

    def _section_names(self) -> list[str]:
        value = self._object("custom").get("section_names")
        with suppress(ValueError, TypeError):
            value = storable(json.loads(value or ""))
        return self._strings(value)

    @property
    def is_confined(self) -> bool:
        """Moodle does not say whether a course's groups are separate, so they are taken to be."""
        if self.product == MOODLE:
            return bool(self.groups)
        return self.custom("section_restricted").lower() == "true"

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
