"""What the control client sends and gets back."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal, TypedDict

from lti_app.practice.protocol import Json

FaultKind = Literal["down", "slow", "throttled", "too_many_requests", "accept_then_fail"]
Service = Literal["token", "line_items", "scores", "results", "members", "jwks"]


@dataclass(frozen=True)
class Registration:
    issuer: str
    client_id: str
    deployment_id: str
    auth_url: str
    token_url: str
    jwks_url: str


@dataclass(frozen=True)
class Person:
    id: str
    name: str
    role: str
    sub: str


@dataclass(frozen=True)
class Activity:
    id: int
    course_id: int
    title: str
    url: str
    custom: Json
    points: float | None
    context_id: str
    link_id: str


@dataclass(frozen=True)
class Grade:
    score: float | None
    maximum: float
    comments: list[str]
    by_teacher: bool
    # The rest are Canvas's.
    needs_review: bool
    attempts: int
    late: bool
    submitted_at: datetime | None
    submission_type: str | None
    submission_data: str | None


@dataclass(frozen=True)
class Column:
    id: int
    label: str
    maximum: float
    scores: dict[str, float]


@dataclass(frozen=True)
class ReceivedScore:
    activity_id: int | None
    line_item_id: int
    user_id: str | None
    body: Json
    accepted: bool
    status: int
    message: str
    received_at: float


class PlatformSettings(TypedDict, total=False):
    issuer: str
    guid: str
    platform_storage: bool
    older_canvas: bool
    clock_offset: float


class ToolSettings(TypedDict, total=False):
    anonymous: bool
    enabled: bool
    scopes: list[str]
    custom: Json


class ActivitySettings(TypedDict, total=False):
    unlock_at: datetime | None
    due_at: datetime | None
    lock_at: datetime | None
    allowed_attempts: int | None
    published: bool
    points: float
    custom: Json
