"""Everything that the LMS remembers. It lives in memory, and requests take turns at it."""

import itertools
import secrets
import threading
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from lti_app.practice.keys import SigningKey
from lti_app.practice.protocol import SCOPES, Json, Refusal

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass
class Person:
    id: str
    number: int
    name: str
    role: str
    # Canvas: one of `canvas.ACCOUNT_ROLES`, held beside any role in a course.
    account_role: str | None = None

    @property
    def may_edit(self) -> bool:
        return self.role in ("teacher", "designer", "admin")

    @property
    def may_grade(self) -> bool:
        return self.role in ("teacher", "assistant", "admin")

    @property
    def is_staff(self) -> bool:
        return self.may_edit or self.may_grade


@dataclass
class Course:
    id: int
    title: str
    label: str
    members: dict[str, Person] = field(default_factory=dict)
    suspended: set[str] = field(default_factory=set)
    copied_from: list[int] = field(default_factory=list)
    concluded: bool = False
    # Canvas's sections or Moodle's groups: names by id, and each person's.
    groups: dict[int, str] = field(default_factory=dict)
    groups_of: dict[str, list[int]] = field(default_factory=dict)
    # Those whom Canvas limits to their own sections.
    restricted: set[str] = field(default_factory=set)


@dataclass(eq=False)
class Tool:
    id: int
    name: str
    client_id: str
    deployment_id: str
    login_url: str
    redirect_uris: list[str]
    jwks_url: str
    launch_url: str
    # Where each placement's deep-linking request goes.
    placements: dict[str, str]
    custom: Json = field(default_factory=dict)
    scopes: list[str] = field(default_factory=lambda: list(SCOPES))
    anonymous: bool = False
    enabled: bool = True
    course_deployments: dict[int, str] = field(default_factory=dict)
    keys: list[Json] = field(default_factory=list)

    def deployment_in(self, course: Course) -> str:
        return self.course_deployments.get(course.id, self.deployment_id)


@dataclass
class Result:
    """Canvas's record of the last score, which it keeps apart from the grade."""

    updated_at: datetime
    score: float | None = None
    maximum: float | None = None
    comment: str | None = None


@dataclass
class Grade:
    """One cell of the gradebook."""

    score: float | None = None
    comments: list[str] = field(default_factory=list)
    by_teacher: bool = False
    # Moodle only.
    locked: bool = False
    modified: int | None = None
    # The tool's last score, which an override hides.
    raw_score: float | None = None
    # Canvas only.
    result: Result | None = None
    needs_review: bool = False
    attempts: int = 0
    submitted_at: datetime | None = None
    submission_type: str | None = None
    submission_data: str | None = None


@dataclass(eq=False)
class Activity:
    id: int
    course: Course
    tool: Tool
    title: str
    url: str
    custom: Json
    # The activity's own column; None if it is ungraded.
    line_item: "LineItem | None" = None
    published: bool = True
    unlock_at: datetime | None = None
    due_at: datetime | None = None
    lock_at: datetime | None = None
    student_due_at: dict[str, datetime] = field(default_factory=dict)
    student_lock_at: dict[str, datetime] = field(default_factory=dict)
    allowed_attempts: int | None = None
    grading_period_closed: bool = False

    def due_for(self, person: Person) -> datetime | None:
        if person.is_staff and self.due_at:
            return max([self.due_at, *self.student_due_at.values()])
        return self.student_due_at.get(person.id, self.due_at)

    def lock_for(self, person: Person) -> datetime | None:
        # Staff get the latest of the students' own dates, even if the class's is later.
        if person.is_staff:
            return max(self.student_lock_at.values(), default=self.lock_at)
        return self.student_lock_at.get(person.id, self.lock_at)


@dataclass(eq=False)
class LineItem:
    id: int
    course: Course
    tool: Tool
    label: str
    maximum: float
    activity: Activity | None = None
    resource_id: str | None = None
    tag: str | None = None
    grades: dict[str, Grade] = field(default_factory=dict)

    @property
    def made_by_tool(self) -> bool:
        return self.activity is None or self.activity.line_item is not self

    def grade_of(self, person: Person) -> Grade:
        return self.grades.setdefault(person.id, Grade())

    def is_late(self, person: Person) -> bool:
        submitted = self.grade_of(person).submitted_at
        due = self.activity.due_for(person) if self.activity else None
        return bool(submitted and due and submitted > due)


@dataclass
class Launch:
    """A launch that has begun. With a placement it is a deep-linking request."""

    tool: Tool
    course: Course
    person: Person
    url: str
    activity: Activity | None = None
    placement: str | None = None
    replaces: Activity | None = None
    spent: bool = False


@dataclass
class Fault:
    kind: str
    services: list[str]
    times: int | None
    seconds: float


class Lms:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url
        self.issuer = base_url
        self.guid = secrets.token_hex(16)
        # Hosted Canvas institutions sign in through one shared host.
        self.sign_in_url = base_url
        self.institutions = {base_url}
        self.platform_storage = True
        self.older_canvas = False
        self.clock_offset = 0.0

        self.people: dict[str, Person] = {}
        self.courses: dict[int, Course] = {}
        self.tools: dict[str, Tool] = {}
        self.activities: dict[int, Activity] = {}
        self.line_items: dict[int, LineItem] = {}
        self.launches: dict[str, Launch] = {}
        self.selections: dict[str, Launch] = {}
        self.registration_tokens: dict[str, datetime] = {}
        self.received_scores: list[Json] = []

        self.keys = [SigningKey.generate()]
        self.token_secret = secrets.token_hex(32)
        self.faults: list[Fault] = []
        # The status and message with which every score is refused.
        self.score_refusal: tuple[int, str] | None = None
        self.next_id_token: Json = {}

        self.lock = threading.Lock()
        self._counters: dict[str, Iterator[int]] = defaultdict(lambda: itertools.count(1))

    def now(self) -> datetime:
        return datetime.now(UTC) + timedelta(seconds=self.clock_offset)

    def next_id(self, kind: str) -> int:
        return next(self._counters[kind])

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Let other requests take their turn while this one sleeps or calls the tool."""
        self.lock.release()
        try:
            yield
        finally:
            self.lock.acquire()


def find(things: Mapping[Key, Value], key: Key, noun: str) -> Value:
    if key not in things:
        raise Refusal(404, f"There is no {noun} {key!r}.")
    return things[key]
