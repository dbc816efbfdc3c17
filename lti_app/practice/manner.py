"""What differs between Canvas and Moodle."""

from abc import ABC, abstractmethod
from datetime import datetime
from typing import Any, ClassVar, Protocol

from flask import Response, url_for

from lti_app.practice.protocol import Json, Refusal
from lti_app.practice.state import Activity, Course, Launch, LineItem, Lms, Person, Tool


class ScoreRules(Protocol):
    def is_student(self, course: Course, person: Person) -> bool:
        """Whether this person can be given a grade."""

    def accept_score(self, lms: Lms, item: LineItem, person: Person | None, score: Json) -> None:
        """Apply a posted score, or raise the LMS's refusal."""

    def edit_grade(
        self, item: LineItem, person: Person, score: float | None, now: datetime
    ) -> None:
        """Apply a teacher's edit in the gradebook."""

    def result(self, item: LineItem, person: Person) -> Json | None:
        """The grade's part of a result, or None if the LMS lists none for this person."""


class Manner(ABC):
    name: ClassVar[str]
    paths: ClassVar[dict[str, str]]
    # The first placement is the one behind "Add a quiz".
    placements: ClassVar[dict[str, str]]
    # Roles that may open a course without being enrolled in it.
    outsiders: ClassVar[tuple[str, ...]]
    id_token_life: ClassVar[int]
    # Seconds of clock difference forgiven in a tool's JWT.
    leeway: ClassVar[int]
    copies_resource_ids: ClassVar[bool]
    # The status that refuses a malformed registration.
    invalid_registration: ClassVar[int]
    scores: ScoreRules

    def __init__(self, lms: Lms) -> None:
        self.lms = lms
        self._subjects: dict[str, Person] = {}

    def url(self, endpoint: str, **values: Any) -> str:
        shared = endpoint in ("auth", "jwks", "token")
        return (self.lms.sign_in_url if shared else self.lms.base_url) + url_for(endpoint, **values)

    def person_with(self, subject: object) -> Person | None:
        if str(subject) not in self._subjects:
            # In reverse, so that a subject which two people share names the first of them.
            people = reversed(self.lms.people.values())
            self._subjects = {self.subject(person): person for person in people}
        return self._subjects.get(str(subject))

    # Identifiers

    @abstractmethod
    def subject(self, person: Person) -> str: ...

    @abstractmethod
    def context_id(self, course_id: int) -> str: ...

    @abstractmethod
    def link_id(self, activity: Activity) -> str: ...

    @abstractmethod
    def new_client_id(self, tool_id: int) -> str: ...

    @abstractmethod
    def new_deployment_id(self, tool_id: int) -> str: ...

    # Launch

    @abstractmethod
    def message_hint(self, launch: Launch, secret: str) -> str: ...

    @abstractmethod
    def login_fields(self, launch: Launch) -> dict[str, str]:
        """What this LMS adds to the standard fields of a login."""

    @abstractmethod
    def storage_fields(self) -> dict[str, str]:
        """The offer of Platform Storage, made at both login and launch."""

    @abstractmethod
    def auth_error(self, launch: Launch, fields: dict[str, str]) -> tuple[str, str] | None:
        """The error to post to the tool in place of an id_token, with its description."""

    @abstractmethod
    def roles(self, person: Person) -> list[str]: ...

    @abstractmethod
    def custom(self, launch: Launch, parameters: Json) -> Json:
        """The custom claim, with variables substituted."""

    @abstractmethod
    def own_claims(self, launch: Launch) -> Json: ...

    # Deep linking and registration

    @abstractmethod
    def deep_linking_settings(self, placement: str) -> Json: ...

    @abstractmethod
    def check_deep_linking(self, launch: Launch, claims: Json) -> None: ...

    @abstractmethod
    def points_for(self, placement: str, line_item: Json | None) -> float | None:
        """The maximum of a new activity's column, or None if it gets no column."""

    @abstractmethod
    def set_dates(self, activity: Activity, content_item: Json) -> None: ...

    @abstractmethod
    def platform_configuration(self) -> Json: ...

    @abstractmethod
    def read_registration(self, body: Json) -> tuple[dict[str, str], bool]:
        """Check a registration; give its placements and whether launches are anonymous."""

    @abstractmethod
    def registration_reply(self, tool: Tool, body: Json) -> Json: ...

    # Services

    @abstractmethod
    def grant(self, tool: Tool, assertion: Json, scopes: list[str]) -> list[str]:
        """The scopes that a token request is given."""

    @abstractmethod
    def service_url(self, endpoint: str, tool: Tool, course: Course, **values: Any) -> str: ...

    @abstractmethod
    def check_service(self, tool: Tool, course: Course, item: LineItem | None) -> None: ...

    @abstractmethod
    def check_new_line_item(self, activity: Activity) -> None: ...

    @abstractmethod
    def page(self, rows: list[Json]) -> tuple[list[Json], str | None]:
        """The rows that this request asks for, and its Link header."""

    @abstractmethod
    def member_roles(self, person: Person) -> list[str] | None:
        """A person's roles in the roster, or None if it leaves them out."""

    @abstractmethod
    def result_id(self, item: LineItem, person: Person) -> str: ...

    @abstractmethod
    def score_reply(self, item: LineItem, person: Person) -> Response: ...

    @abstractmethod
    def error_reply(self, refusal: Refusal) -> Response: ...

    @abstractmethod
    def throttled(self) -> Refusal: ...
