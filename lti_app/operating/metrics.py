"""Prometheus metrics. They are read from SQL, so any web process speaks for every worker."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from statistics import fmean

from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.core.settings import Settings
from lti_app.db.queue import Queue, queues_in_use
from lti_app.grades.settling import UNDELIVERED
from lti_app.models import Answer, Assessment, Attempt, Delivery, DeliveryState, Opinion, Question
from lti_app.operating.failures import failing_steps, given_up
from lti_app.operating.heartbeats import seconds_silent
from lti_app.second_reader.dispatch import reader_state, requests_today
from lti_app.second_reader.status import IS_GIVEN_UP, count_opinions

RECENT_ASSESSMENTS = 500


def render_metrics(session: Session, settings: Settings) -> bytes:
    registry = CollectorRegistry()
    registry.register(_SqlCollector(session, settings))
    return generate_latest(registry)


def backlog(session: Session, queues: Iterable[Queue]) -> dict[Queue, tuple[int, float]]:
    """For each queue: how much waits, and for how many seconds the oldest has."""
    queries = {
        Queue.GRADING: select(func.count(), func.min(Attempt.submitted_at))
        .select_from(Answer)
        .join(Answer.attempt)
        # An imported attempt may be months old.
        .where(Answer.grading_due_at.is_not(None), ~Answer.in_background),
        Queue.DELIVERY: select(func.count(), func.min(Delivery.owed_since)).where(
            Delivery.state == DeliveryState.WAITING
        ),
        Queue.TRAINING: select(func.count(), func.min(Question.learning_due_at)).where(
            Question.learning_due_at <= now()
        ),
        Queue.OPINIONS: select(func.count(), func.min(Opinion.created_at)).where(
            Opinion.due_at.is_not(None)
        ),
    }
    rows = {queue: session.execute(queries[queue]).one() for queue in queues}
    return {queue: (row[0], _age(row[1])) for queue, row in rows.items()}


def _age(since: datetime | None) -> float:
    return (now() - since).total_seconds() if since else 0.0


def _gauge(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"shortmark_{name}", meaning, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge


class _SqlCollector(Collector):
    def __init__(self, session: Session, settings: Settings) -> None:
        self._session = session
        self._reader = settings.second_reader
        self._queues = queues_in_use(settings)

    def collect(self) -> Iterator[Metric]:
        waiting = backlog(self._session, self._queues)
        depths: dict[str, float] = {queue: depth for queue, (depth, _) in waiting.items()}
        yield _gauge("queue_depth", "Pieces of work waiting.", "queue", depths)
        ages: dict[str, float] = {queue: age for queue, (_, age) in waiting.items()}
        yield _gauge("queue_age_seconds", "How long the oldest has waited.", "queue", ages)
        silences = {q.value: s for q, s in seconds_silent(self._session, self._queues).items()}
        yield _gauge("worker_silence_seconds", "Since a worker took a turn.", "queue", silences)

        states: dict[str, float] = dict.fromkeys(UNDELIVERED, 0)
        by_state = select(Delivery.state, func.count()).where(Delivery.state.in_(UNDELIVERED))
        for state, count in self._session.execute(by_state.group_by(Delivery.state)):
            states[state] = count
        yield _gauge("undelivered_scores", "Scores not in a gradebook.", "state", states)

        stopped = given_up(self._session)
        rosters = sum(retry.question_id is None for retry in stopped)
        failing: dict[str, float] = {
            "roster": rosters,
            "learning": len(stopped) - rosters,
            "step": len(failing_steps(self._session)),
        }
        if self._reader:
            failing["opinion"] = count_opinions(self._session, IS_GIVEN_UP)
            made = requests_today(reader_state(self._session))
            today: dict[str, float] = {"made": made, "limit": self._reader.daily_limit}
            yield _gauge("reader_requests", "Today's, to the second reader.", "figure", today)
        yield _gauge("failing_work", "Work that keeps failing, or was given up.", "kind", failing)

        recent = select(Assessment.seconds).order_by(Assessment.id.desc()).limit(RECENT_ASSESSMENTS)
        if times := [seconds for seconds in self._session.scalars(recent) if seconds is not None]:
            figures = {"mean": fmean(times), "max": max(times)}
            yield _gauge("grading_seconds", "Time to grade a recent answer.", "figure", figures)
