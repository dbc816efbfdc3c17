"""Checks an installation. Each check returns what it found, or raises what to fix."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import requests
from sqlalchemy import select
from sqlalchemy.exc import DBAPIError

from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.core.settings import Settings
from lti_app.db.database import cause_of, open_database
from lti_app.db.migrating import is_migrated, require_utf8
from lti_app.db.queue import Queue, create_celery, queues_in_use
from lti_app.grades.graders import base_model, warm_up
from lti_app.lti.http import LmsSession
from lti_app.lti.keys import public_key_set, signing_key
from lti_app.models import Platform
from lti_app.operating.failures import describe, failing_steps, given_up
from lti_app.operating.heartbeats import silent_queues
from lti_app.operating.readiness import require_writable
from lti_app.second_reader.checkup import check_reader

# Moodle refuses a score dated before its own clock's record of the last one.
CLOCK_TOLERANCE_SECONDS = 5


@dataclass(frozen=True)
class Diagnosis:
    check: str
    is_well: bool
    detail: str


class Doctor:
    def __init__(self, settings: Settings, queues: Sequence[str] = ()) -> None:
        self._queues = [*map(Queue, queues)] or queues_in_use(settings)
        self._settings = settings
        self._database = open_database(settings)

    def examine(self, only: tuple[str, ...] = ()) -> Iterator[Diagnosis]:
        checks: list[Callable[[], str]] = [getattr(self, name) for name in only or CHECKS]
        for check in checks:
            try:
                yield Diagnosis(check.__name__, True, check())
            except Refusal as problem:
                yield Diagnosis(check.__name__, False, str(problem))
            except DBAPIError:
                yield Diagnosis(check.__name__, False, "Not checked: mend the database first.")

    def database(self) -> str:
        try:
            require_utf8(self._settings)
            with self._database() as session:
                if not is_migrated(session):
                    raise Refusal("It is not up to date. Run `shortmark migrate`.")
                require_writable(session)
                return f"{session.get_bind().dialect.name}, up to date, and takes writes."
        except DBAPIError as error:
            advice = "Check SHORTMARK_DATABASE_URL, and that the database's disk is not full."
            raise Refusal(f"Cannot connect ({cause_of(error)}). {advice}") from error

    def broker(self) -> str:
        try:
            with create_celery(self._settings).connection_for_write() as connection:
                connection.ensure_connection(max_retries=0)
                return f"{connection.transport.driver_name} answers."
        except Exception as error:  # Each transport has errors of its own.
            raise Refusal(f"Cannot connect ({error}). Check SHORTMARK_BROKER_URL.") from error

    def workers(self) -> str:
        with self._database() as session:
            silent = silent_queues(session, self._queues)
        if silent:
            raise Refusal(
                f"No worker has served {', '.join(silent)} in the last two minutes. Start "
                "`shortmark worker`, and check that the scheduler runs and the broker answers."
            )
        return f"Serving {', '.join(self._queues)}."

    def work(self) -> str:
        with self._database() as session:
            problems = [
                f"{describe(retry)} in course {retry.course_id} was given up ({retry.cause})."
                for retry in given_up(session)
            ] + [
                f"The step {run.step} has failed {run.failures} times ({run.cause}), "
                f"last at {run.failed_at:%H:%M}Z."
                for run in failing_steps(session)
            ]
        if problems:
            raise Refusal(
                f"{' '.join(problems)} The workers' log has the cause. Once that is mended, "
                "`shortmark admin retry` asks again for what was given up."
            )
        return "Nothing keeps failing."

    def models(self) -> str:
        try:
            warm_up()
        except Exception as error:
            raise Refusal(
                f"The grader does not load ({error}). Run `shortmark prepare`."
            ) from error
        return f"The grader works, with base model {base_model().version}."

    def keys(self) -> str:
        with self._database() as session:
            signing_key(session)
            return f"{len(public_key_set(session)['keys'])} published; the signing key opens."

    def clock(self) -> str:
        with self._database() as session:
            platforms = {p.jwks_url: p for p in session.scalars(select(Platform))}
        problems = [problem for p in platforms.values() if (problem := _clock_problem(p))]
        if problems:
            raise Refusal(" ".join(problems))
        return "It agrees with every LMS." if platforms else "No LMS is registered to compare with."

    def address(self) -> str:
        settings = self._settings
        if not settings.is_https and not settings.is_loopback:
            raise Refusal("An LMS will not frame plain http. Make SHORTMARK_BASE_URL https.")
        try:
            served = requests.get(settings.url("/lti/jwks"), timeout=10).json()
        except requests.RequestException as error:
            raise Refusal(
                f"{settings.base_url} does not answer ({type(error).__name__}). Check that the "
                "web server runs, and SHORTMARK_BASE_URL, its proxy and its certificate."
            ) from error
        with self._database() as session:
            if served != public_key_set(session):
                raise Refusal(f"{settings.base_url} is not this installation. Check the address.")
        return f"{settings.base_url} serves this installation."

    def reader(self) -> str:
        if (reader := self._settings.second_reader) is None:
            return "No second reader is named, so no answer leaves this installation."
        with self._database() as session:
            return check_reader(session, reader)


CHECKS = ("database", "broker", "workers", "work", "models", "keys", "clock", "address", "reader")


def _clock_problem(platform: Platform) -> str | None:
    try:
        with LmsSession.to(platform) as http:
            reply = http.get(platform.jwks_url)
        theirs = parsedate_to_datetime(reply.headers["Date"].split(" GMT")[0] + " GMT")
    except (requests.RequestException, Refusal, KeyError, ValueError):
        return f"{platform.jwks_url} does not answer: check the firewall and that LMS."
    ahead = (now() - theirs).total_seconds() - int(reply.headers.get("Age", 0))
    if abs(ahead) > CLOCK_TOLERANCE_SECONDS:
        return f"It is {ahead:+.0f} s from {platform.issuer}'s. Set both by NTP."
    return None
