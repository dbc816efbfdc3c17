"""Wakes workers. A message carries no work: each task asks the database what is due."""

import logging
import sqlite3
from contextlib import closing
from enum import StrEnum

from celery import Celery
from sqlalchemy.orm import Session

from lti_app.settings import Settings

log = logging.getLogger(__name__)

_EMBEDDED_PREFIX = "sqla+sqlite:///"
_BUSY_TIMEOUT_SECONDS = 30


class Queue(StrEnum):
    """Each has its own worker, so that long work on one never blocks another."""

    GRADING = "grading"
    DELIVERY = "delivery"
    TRAINING = "training"

    @property
    def task(self) -> str:
        return f"shortmark.{self}"


def wake(session: Session, queue: Queue) -> None:
    """Wake a worker once this session commits."""
    session.info.setdefault("wake", set()).add(queue)


def send_wake_ups(celery: Celery, session: Session) -> None:
    for queue in session.info.pop("wake", ()):
        try:
            celery.send_task(queue.task, queue=queue.value, retry=False)
        except Exception as error:
            # The work is committed, and the next sweep finds it.
            log.warning("Could not wake the %s worker: %s", queue, type(error).__name__)


def create_celery(settings: Settings) -> Celery:
    celery = Celery("shortmark", broker=settings.broker_url, set_as_current=False)
    celery.conf.update(
        accept_content=["json"],
        task_ignore_result=True,
        task_default_queue=Queue.GRADING.value,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        worker_enable_remote_control=False,
    )
    if _embedded_file(settings):
        celery.conf.broker_transport_options = {"connect_args": {"timeout": _BUSY_TIMEOUT_SECONDS}}
    else:
        # A broker that is down must not keep a student waiting.
        celery.conf.broker_transport_options = {"socket_connect_timeout": 1, "max_retries": 0}
    return celery


def prepare_broker(settings: Settings) -> None:
    """Create the embedded broker's tables and queues, which processes would otherwise race to."""
    if file := _embedded_file(settings):
        with closing(sqlite3.connect(file, timeout=_BUSY_TIMEOUT_SECONDS)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
        with create_celery(settings).connection_for_write() as broker:
            for queue in Queue:
                broker.default_channel.queue_declare(queue.value)


def prune_broker(settings: Settings) -> None:
    """The embedded broker keeps every message that it has handed out."""
    if file := _embedded_file(settings):
        with closing(sqlite3.connect(file, timeout=_BUSY_TIMEOUT_SECONDS)) as connection:
            connection.execute("DELETE FROM kombu_message WHERE NOT visible")
            connection.commit()


def _embedded_file(settings: Settings) -> str | None:
    url = settings.broker_url
    return url.removeprefix(_EMBEDDED_PREFIX) if url.startswith(_EMBEDDED_PREFIX) else None
