"""Shortmark, its servers and the practice LMS, each in processes of its own on loopback."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

import requests
from sqlalchemy import ColumnElement, func, select, text
from tqdm import tqdm

from benchmarks.rush.client import Student
from benchmarks.rush.exam import Section
from benchmarks.rush.usage import Usage, usage_of
from lti_app.cli.installation import set_up
from lti_app.cli.processes import claim_port
from lti_app.core.settings import Settings
from lti_app.models import Answer, Delivery, DeliveryState
from lti_app.practice.control_client import Control
from tests.support.deployment import Deployment
from tests.support.servers import Postgres, Redis
from tests.support.site import PlacedQuiz, Site, User, wait_until
from tests.support.students import form_fields


class Stage:
    def __init__(self, exits: ExitStack, *, embedded: bool) -> None:
        self._exits = exits
        home = Path(exits.enter_context(tempfile.TemporaryDirectory(prefix="shortmark-")))
        port = claim_port("127.0.0.1", 0)
        environment = {
            "SHORTMARK_HOME": str(home),
            "SHORTMARK_BASE_URL": f"http://127.0.0.1:{port}",
            "SHORTMARK_ALLOW_LOOPBACK": "1",
            "SHORTMARK_DATABASE_URL": "",
            "SHORTMARK_BROKER_URL": "",
        }
        self._pids = {}
        if not embedded:
            postgres, redis = exits.enter_context(Postgres()), exits.enter_context(Redis())
            environment["SHORTMARK_DATABASE_URL"] = postgres.new_database()
            environment["SHORTMARK_BROKER_URL"] = redis.url
            self._pids = {"database": postgres.process.pid, "broker": redis.process.pid}
        self.settings = Settings.from_environment(environment)
        self.database = set_up(self.settings)
        exits.callback(self.database.kw["bind"].dispose)
        # As many web and grading processes as `shortmark serve`, or the compose file, starts.
        deployment = Deployment(environment, port, home / "log", processes=1 if embedded else 2)
        self.deployment = exits.enter_context(deployment)
        self._pids |= {name: process.pid for name, process in self.deployment.processes.items()}
        self.site = self.add_lms()
        self.deployment.wait_for_web()

    def add_lms(self) -> Site:
        port = claim_port("127.0.0.1", 0)
        command = [sys.executable, "-m", "lti_app.practice", f"--port={port}"]
        process = self._exits.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
        self._exits.callback(process.terminate)
        self._pids.setdefault("practice LMS", process.pid)
        lms = Control(f"http://localhost:{port}")

        def answers() -> object:
            with suppress(requests.RequestException):
                return lms.people()

        wait_until(answers, "the practice LMS answers")
        site = Site(self.settings, self.database, lms, "canvas", self._exits)
        site.install()
        return site

    def seat(
        self,
        sections: list[Section],
        site: Site | None = None,
        course_id: int = 1,
        **settings: object,
    ) -> list[Student]:
        """Give each section a quiz, and have its students open it and type."""
        site = site or self.site
        seats = []
        for section in sections:
            student_ids = site.lms.add_students(len(section.sheets), course_id)
            questions = [(each.prompt, each.references[0], 2) for each in section.questions]
            quiz = site.place_quiz(*questions, course_id=course_id, **settings)
            seats += [(quiz, *each) for each in zip(student_ids, section.sheets, strict=True)]
        with ThreadPoolExecutor(4) as pool:
            return list(
                tqdm(
                    pool.map(_open_quiz, seats), "Launching", len(seats), leave=False, disable=None
                )
            )

    def has(self, condition: ColumnElement[bool]) -> bool:
        with self.database() as session:
            return bool(session.scalar(select(select(1).where(condition).exists())))

    def is_settled(self) -> bool:
        """Whether every answer is graded and every score delivered."""
        waiting = Answer.grading_due_at.is_not(None), Delivery.state == DeliveryState.WAITING
        return not any(map(self.has, [*waiting, Delivery.is_stale.is_(True)]))

    def usage(self) -> dict[str, Usage]:
        return usage_of(self._pids) | usage_of({"students": os.getpid()}, with_children=False)

    def cpu_since(self, before: dict[str, Usage]) -> dict[str, float]:
        return {name: u.cpu_seconds - before[name].cpu_seconds for name, u in self.usage().items()}

    def database_bytes(self) -> int:
        with self.database() as session:
            if session.get_bind().dialect.name == "postgresql":
                return session.scalars(select(func.pg_database_size(func.current_database()))).one()
            size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
            return session.scalars(text(size)).one()


def _open_quiz(seat: tuple[PlacedQuiz, str, tuple[str, ...]]) -> Student:
    quiz, student_id, sheet = seat
    with User() as user:
        user.launch(quiz.site.lms.launch_url(quiz.activity.id, student_id))
        if not user.page.soup.textarea:
            user.submit("Start")
        url = quiz.site.url + user.page.soup.form["action"]
        return Student(url, user.token, form_fields(user.page, *sheet))
