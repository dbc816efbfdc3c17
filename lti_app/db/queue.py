"""Wakes workers. A message carries no work: each task asks the database what is due."""

import logging
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from enum import StrEnum

from celery import Celery
from sqlalchemy.orm import Session

from lti_app.core.settings import Settings

log = logging.getLogger(__name__)

_EMBEDDED_PREFIX = "sqla+sqlite:///"
_BUSY_TIMEOUT_SECONDS = 30


class Queue(StrEnum):
    """Each has its own worker, so that long work on one never blocks another."""

    GRADING = "grading"
    DELIVERY = "delivery"
    TRAINING = "training"
    OPINIONS = "opinions"

    @property
    def task(self) -> str:
        return f"shortmark.{self}"


def queues_in_use(settings: Settings) -> list[Queue]:
    return [queue for queue in Queue if queue is not Queue.OPINIONS or settings.second_reader]


def wake(session: Session, queue: Queue) -> None:
    """Wake a worker once this session commits."""
    session.info.setdefault("wake", set()).add(queue)


class Waker:
    """Sends wake-ups from its own thread, so that a broker in trouble keeps nobody waiting."""

    def __init__(self, settings: Settings) -> None:
        self._celery = create_celery(settings)
        self._sender = ThreadPoolExecutor(1)
        self._unsent: set[Queue] = set()

    def after_commit(self, session: Session) -> None:
        for queue in session.info.pop("wake", set()) - self._unsent:
            self._unsent.add(queue)
            with suppress(RuntimeError):  # The process is ending.
                self._sender.submit(self._send, queue)

    def _send(self, queue: Queue) -> None:
        self._unsent.discard(queue)
        send_wake_up(self._celery, queue)


def send_wake_up(celery: Celery, queue: Queue) -> None:
    """Unless one is waiting already: it will do as well, and so none pile up."""
    try:
        with celery.producer_or_acquire() as producer:
            if not producer.channel.queue_declare(queue.value).message_count:
                celery.send_task(queue.task, queue=queue.value, producer=producer, retry=False)
    except Exception as error:
        # The work is committed, and a later sweep finds it.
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
        # A wake-up is not worth waiting for, as the next sweep replaces it.
        timeouts = {"socket_connect_timeout": 1, "socket_timeout": 5}
        celery.conf.broker_transport_options = {**timeouts, "max_retries": 0}
    return celery


def prepare_broker(settings: Settings) -> None:
    """Create the embedded broker's tables and queues, which processes would otherwise race to."""
    if file := _embedded_file(settings):
        with closing(sqlite3.connect(file, timeout=_BUSY_TIMEOUT_SECONDS)) as connection:
            connection.execute("PRAGMA journal_mode=WAL")
        with create_celery(settings).connection_for_write() as broker:
            for queue in Queue:
                broker.default_channel.queue_declare(queue.value)
            # Closing the channel would leave its connection out of the pool.
            broker.default_channel.session.close()


def prune_broker(settings: Settings) -> None:
    """The embedded broker keeps every message that it has handed out."""
    if file := _embedded_file(settings):
        with closing(sqlite3.connect(file, timeout=_BUSY_TIMEOUT_SECONDS)) as connection:
            connection.execute("DELETE FROM kombu_message WHERE NOT visible")
            connection.commit()


def _embedded_file(settings: Settings) -> str | None:
    url = settings.broker_url
    return url.removeprefix(_EMBEDDED_PREFIX) if url.startswith(_EMBEDDED_PREFIX) else None
