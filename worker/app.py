"""One task for each queue. Each does whatever the database says is due, so any run is a sweep."""

import os
import warnings
from functools import cache
from typing import Any

from celery import Celery
from celery.beat import ScheduleEntry, Scheduler
from celery.exceptions import SecurityWarning
from celery.signals import celeryd_init, setup_logging
from kombu.transport.sqlalchemy import Transport

from lti_app.core.forking import avoid_system_proxies
from lti_app.core.garbage import collect_garbage_seldom
from lti_app.core.logs import configure_logging
from lti_app.core.settings import Settings
from lti_app.db.database import Database, open_database
from lti_app.db.queue import Queue, create_celery, queues_in_use, send_wake_up
from lti_app.housekeeping import tidy
from lti_app.operating.failures import noting_failure
from lti_app.work import do_due_work

SWEEP_SECONDS = 2
TIDY_SECONDS = 300
# How often the embedded broker is asked. People wait for all but deliveries.
POLL_SECONDS = {Queue.GRADING: 0.05, Queue.DELIVERY: 0.2, Queue.TRAINING: 0.05, Queue.OPINIONS: 0.1}
# Grading and training can use every core, so they give way to the web server. But they give way to
# every other process too: 3 gets half the time of a busy neighbour, and 15 would get a thirtieth.
NICENESS = 3

# Celery's warning about running as root is about pickled messages, which are refused here.
warnings.simplefilter("ignore", SecurityWarning)

avoid_system_proxies()
settings = Settings.from_environment()
app: Celery = create_celery(settings)


class Sweeper(Scheduler):
    """Keeps its schedule in memory, where Celery's default keeps a pickle on disk."""

    def apply_entry(self, entry: ScheduleEntry, producer: object = None) -> None:
        if entry.name in list(Queue):
            send_wake_up(app, Queue(entry.name))
        else:
            super().apply_entry(entry)


app.conf.update(
    beat_scheduler=Sweeper,
    beat_schedule={
        **{
            queue.value: {"task": queue.task, "schedule": SWEEP_SECONDS}
            for queue in queues_in_use(settings)
        },
        "tidy": {
            "task": "shortmark.tidy",
            "schedule": TIDY_SECONDS,
            "options": {"queue": Queue.DELIVERY.value},
        },
    },
)


@setup_logging.connect
def use_our_logs(**_: object) -> None:
    configure_logging(settings.log_level)


@celeryd_init.connect
def suit_the_queue(options: dict[str, Any], **_: object) -> None:
    (queue,) = map(Queue, options["queues"])
    # The embedded broker refuses this as a transport option.
    Transport.polling_interval = POLL_SECONDS[queue]
    if queue in {Queue.GRADING, Queue.TRAINING}:
        os.nice(NICENESS)
    collect_garbage_seldom()


@cache
def database() -> Database:
    """Opened on first use, so that no connection crosses a fork."""
    return open_database(settings)


@app.task(name=Queue.GRADING.task)
def grade() -> None:
    do_due_work(Queue.GRADING, database(), settings)


@app.task(name=Queue.DELIVERY.task)
def deliver() -> None:
    do_due_work(Queue.DELIVERY, database(), settings)


@app.task(name=Queue.TRAINING.task)
def train() -> None:
    do_due_work(Queue.TRAINING, database(), settings)


@app.task(name=Queue.OPINIONS.task)
def ask_second_reader() -> None:
    do_due_work(Queue.OPINIONS, database(), settings)


@app.task(name="shortmark.tidy")
def tidy_up() -> None:
    with noting_failure(database(), tidy.__name__):
        tidy(database(), settings)
