"""A typed client of the practice LMS's control interface.

A `client_id` left out means the tool registered last; a `course_id`, the first course.
"""

import math
import time
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Unpack
from urllib.parse import urlencode

import requests

from lti_app.practice.control_types import (
    Activity,
    ActivitySettings,
    Column,
    FaultKind,
    Grade,
    Person,
    PlatformSettings,
    ReceivedScore,
    Registration,
    Service,
    ToolSettings,
)
from lti_app.practice.protocol import Json, read_time


class ControlError(Exception):
    pass


class Control:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url.rstrip("/")

    # Addresses of pages, for a visitor or a browser

    def course_url(self, user_id: str, course_id: int = 1) -> str:
        return self._page(f"/courses/{course_id}", user_id)

    def add_quiz_url(
        self,
        user_id: str = "teacher",
        course_id: int = 1,
        *,
        placement: str | None = None,
        client_id: str | None = None,
        replace: int | None = None,
    ) -> str:
        """Deep linking. `replace` is an activity whose content is selected again."""
        path = f"/courses/{course_id}/add"
        return self._page(path, user_id, placement=placement, client_id=client_id, replace=replace)

    def navigation_url(self, user_id: str, course_id: int = 1) -> str:
        """Canvas: the tool's link in the course navigation."""
        return self._page(f"/courses/{course_id}/tool", user_id)

    def activity_url(self, activity_id: int, user_id: str) -> str:
        return self._page(f"/activities/{activity_id}", user_id)

    def launch_url(self, activity_id: int, user_id: str) -> str:
        """The launch alone, with no frame around it and whatever the activity's dates."""
        return self._page(f"/activities/{activity_id}/launch", user_id)

    def gradebook_url(self, user_id: str = "teacher", course_id: int = 1) -> str:
        return self._page(f"/courses/{course_id}/grades", user_id)

    def speedgrader_url(self, activity_id: int, student_id: str, user_id: str = "teacher") -> str:
        return self._page(f"/activities/{activity_id}/speedgrader", user_id, student=student_id)

    def admin_url(self) -> str:
        return self._page("/admin", "admin")

    # The platform

    def configure(self, **settings: Unpack[PlatformSettings]) -> None:
        self._call("configure", **settings)

    def share_sign_in(self, host: "Control") -> None:
        """Become a second Canvas institution, behind `host`'s issuer, keys and auth and token URLs.

        Call it first, then register the tool here with the client id that it has on `host`.
        """
        self._call("use_sign_in", **host._call("offer_sign_in", base_url=self.base_url))

    def spoil_next_launch(
        self,
        claims: Json | None = None,
        *,
        drop: Sequence[str] = (),
        wrong_key: bool = False,
        error: str | None = None,
    ) -> None:
        """Override or drop claims of the next id_token, forge it, or post an error instead.

        Dropping "kid" takes the key id out of its header.
        """
        self._call(
            "spoil_next_launch", claims=claims or {}, drop=drop, wrong_key=wrong_key, error=error
        )

    def rotate_keys(self, keep_old: bool = False) -> None:
        self._call("rotate_keys", keep_old=keep_old)

    def revoke_tokens(self) -> None:
        self._call("revoke_tokens")

    def add_fault(
        self,
        kind: FaultKind,
        *,
        times: int | None = None,
        seconds: float = 1,
        services: Sequence[Service] = ("token", "line_items", "scores", "results", "members"),
    ) -> None:
        """Spoil the next `times` calls, or all until cleared. `seconds` is how slow "slow" is."""
        self._call("add_fault", kind=kind, services=services, times=times, seconds=seconds)

    def refuse_scores(self, status: int, message: str) -> None:
        """Refuse every score in these words, until the faults are cleared."""
        self._call("refuse_scores", status=status, message=message)

    def clear_faults(self) -> None:
        self._call("clear_faults")

    # Tools

    def register_tool(
        self,
        login_url: str,
        redirect_uris: Sequence[str],
        jwks_url: str,
        *,
        launch_url: str | None = None,
        name: str = "Shortmark",
        custom: Json | None = None,
        client_id: str | None = None,
        deployment_id: str | None = None,
    ) -> Registration:
        """Install an active tool, with every scope and placement, that is told people's names."""
        reply = self._call(
            "register_tool",
            login_url=login_url,
            redirect_uris=redirect_uris,
            jwks_url=jwks_url,
            launch_url=launch_url,
            name=name,
            custom=custom,
            client_id=client_id,
            deployment_id=deployment_id,
        )
        return Registration(**reply)

    def registrations(self) -> list[Registration]:
        return [Registration(**each) for each in self._call("registrations")]

    def update_tool(self, client_id: str | None = None, **settings: Unpack[ToolSettings]) -> None:
        self._call("update_tool", client_id=client_id, **settings)

    def add_deployment(self, client_id: str | None = None, course_id: int | None = None) -> str:
        """Canvas: launch under a new deployment id, in one course or (by default) in all."""
        return self._call("add_deployment", client_id=client_id, course_id=course_id)

    def move_activities(self, client_id: str) -> None:
        """Hand every activity and column to this tool, as after a reinstall."""
        self._call("move_activities", client_id=client_id)

    # Courses and people

    def add_course(self, title: str, students: int = 24) -> int:
        return self._call("add_course", title=title, students=students)

    def copy_course(self, course_id: int = 1) -> int:
        return self._call("copy_course", course_id=course_id)

    def conclude_course(self, course_id: int = 1, concluded: bool = True) -> None:
        self._call("conclude_course", course_id=course_id, concluded=concluded)

    def add_students(self, count: int, course_id: int = 1) -> list[str]:
        return self._call("add_students", course_id=course_id, count=count)

    def enrol(self, user_id: str, course_id: int = 1) -> None:
        self._call("set_enrolment", course_id=course_id, user_id=user_id, state="active")

    def suspend(self, user_id: str, course_id: int = 1) -> None:
        self._call("set_enrolment", course_id=course_id, user_id=user_id, state="suspended")

    def unenrol(self, user_id: str, course_id: int = 1) -> None:
        self._call("set_enrolment", course_id=course_id, user_id=user_id, state="none")

    def set_groups(
        self, user_id: str, *names: str, course_id: int = 1, restricted: bool = False
    ) -> None:
        """Put someone in just these sections or groups. Canvas can restrict them to those."""
        self._call(
            "set_groups", course_id=course_id, user_id=user_id, names=names, restricted=restricted
        )

    def set_account_role(self, user_id: str, account_role: str | None) -> None:
        """Canvas: give someone one of `canvas.ACCOUNT_ROLES`."""
        self._call("set_account_role", user_id=user_id, account_role=account_role)

    def people(self) -> dict[str, Person]:
        return {each["id"]: Person(**each) for each in self._call("people")}

    # Activities and grades

    def add_activity(
        self,
        title: str,
        points: float | None = 10,
        *,
        custom: Json | None = None,
        url: str | None = None,
        course_id: int = 1,
        client_id: str | None = None,
    ) -> Activity:
        """Place a link without deep linking. With no points it is ungraded."""
        fields = {"title": title, "points": points, "custom": custom or {}, "url": url}
        reply = self._call("add_activity", course_id=course_id, client_id=client_id, **fields)
        return Activity(**reply)

    def activities(self, course_id: int = 1) -> list[Activity]:
        return [Activity(**each) for each in self._call("activities", course_id=course_id)]

    def update_activity(self, activity_id: int, **settings: Unpack[ActivitySettings]) -> None:
        self._call("update_activity", activity_id=activity_id, **settings)

    def set_student_due_date(self, activity_id: int, user_id: str, due_at: datetime | None) -> None:
        self._call("set_student_due_date", activity_id=activity_id, user_id=user_id, due_at=due_at)

    def close_grading_period(self, activity_id: int, closed: bool = True) -> None:
        self._call("close_grading_period", activity_id=activity_id, closed=closed)

    def set_student_lock_date(self, activity_id: int, user_id: str, at: datetime | None) -> None:
        self._call("set_student_lock_date", activity_id=activity_id, user_id=user_id, lock_at=at)

    def delete_activity(self, activity_id: int) -> None:
        self._call("delete_activity", activity_id=activity_id)

    def edit_grade(self, activity_id: int, user_id: str, score: float | None) -> None:
        self._call("edit_grade", activity_id=activity_id, user_id=user_id, score=score)

    def lock_grade(self, activity_id: int, user_id: str, locked: bool = True) -> None:
        self._call("lock_grade", activity_id=activity_id, user_id=user_id, locked=locked)

    def write_feedback(self, activity_id: int, user_id: str, text: str) -> None:
        self._call("write_feedback", activity_id=activity_id, user_id=user_id, text=text)

    def remove_override(self, activity_id: int, user_id: str) -> None:
        self._call("remove_override", activity_id=activity_id, user_id=user_id)

    def grade(self, activity_id: int, user_id: str) -> Grade:
        return _grade(self._call("grade", activity_id=activity_id, user_id=user_id))

    def gradebook(self, activity_id: int) -> dict[str, Grade]:
        """The grade of everyone who has a score in the activity's column."""
        cells = self._call("gradebook", activity_id=activity_id)
        return {user_id: _grade(cell) for user_id, cell in cells.items()}

    def columns(self, course_id: int = 1) -> list[Column]:
        """Every column of the course's gradebook, those without an activity included."""
        return [Column(**each) for each in self._call("columns", course_id=course_id)]

    def edit_column(self, column_id: int, user_id: str, score: float | None) -> None:
        """Like `edit_grade`, for any column."""
        self._call("edit_column", column_id=column_id, user_id=user_id, score=score)

    def wait_for_grade(
        self, activity_id: int, user_id: str, score: float | None = None, timeout: float = 30
    ) -> Grade:
        """Wait until the gradebook shows this score, or any score if none is given."""
        deadline = time.monotonic() + timeout
        while True:
            grade = self.grade(activity_id, user_id)
            if grade.score is not None and (
                score is None or math.isclose(grade.score, score, abs_tol=1e-4)
            ):
                return grade
            if time.monotonic() > deadline:
                raise TimeoutError(f"After {timeout} s, {user_id}'s score is {grade.score}.")
            time.sleep(0.05)

    def received_scores(self) -> list[ReceivedScore]:
        """Every score posted, oldest first, refused ones included."""
        return [ReceivedScore(**each) for each in self._call("received_scores")]

    def _page(self, path: str, user_id: str, **query: object) -> str:
        given = {name: value for name, value in query.items() if value is not None}
        return f"{self.base_url}{path}?{urlencode({'as': user_id, **given})}"

    def _call(self, action: str, /, **arguments: Any) -> Any:
        body = {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in arguments.items()
        }
        with requests.Session() as session:
            session.trust_env = False
            reply = session.post(f"{self.base_url}/control/{action}", json=body, timeout=30)
        if not reply.ok:
            raise ControlError(f"{action} got {reply.status_code}: {reply.text.strip()}")
        return reply.json()


def _grade(cell: Json) -> Grade:
    cell["submitted_at"] = read_time(cell["submitted_at"])
    return Grade(**cell)
