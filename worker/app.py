"""One task for each queue. Each does whatever the database says is due, so any run is a sweep."""

import warnings
from functools import cache

from celery import Celery
from celery.exceptions import SecurityWarning
from celery.signals import setup_logging
from kombu.transport.sqlalchemy import Transport

from lti_app.database import Database, open_database
from lti_app.housekeeping import tidy
from lti_app.logs import configure_logging
from lti_app.queue import Queue, create_celery
from lti_app.settings import Settings
from lti_app.work import do_due_work

SWEEP_SECONDS = 2
TIDY_SECONDS = 300

# Celery's warning about running as root is about pickled messages, which are refused here.
warnings.simplefilter("ignore", SecurityWarning)

settings = Settings.from_environment()
app: Celery = create_celery(settings)
# The embedded broker refuses this as a transport option.
Transport.polling_interval = 0.05

app.conf.update(
    # The default scheduler keeps a pickle on disk.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        **{
            queue.task: {
                "task": queue.task,
                "schedule": SWEEP_SECONDS,
                "options": {"queue": queue.value},
            }
            for queue in Queue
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


@app.task(name="shortmark.tidy")
def tidy_up() -> None:
    tidy(database(), settings)
