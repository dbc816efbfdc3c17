import time
from collections.abc import Iterable

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.db.queue import Queue
from lti_app.db.rows import get_or_create
from lti_app.models import Heartbeat

EVERY_SECONDS = 15
MAX_SILENCE_SECONDS = 120

_last_beats: dict[Queue, float] = {}


def beat(database: Database, queue: Queue) -> None:
    """Note that this queue is being served. Cheap to call often."""
    if time.monotonic() - _last_beats.get(queue, -EVERY_SECONDS) >= EVERY_SECONDS:
        _last_beats[queue] = time.monotonic()
        with database.begin() as session:
            get_or_create(session, Heartbeat, queue=queue.value).beat_at = now()


def seconds_silent(session: Session, queues: Iterable[Queue]) -> dict[Queue, float]:
    """Infinite for a queue that has never been served."""
    beats = {row.queue: row.beat_at for row in session.scalars(select(Heartbeat))}
    return {
        queue: (now() - at).total_seconds() if (at := beats.get(queue)) else float("inf")
        for queue in queues
    }


def silent_queues(session: Session, queues: Iterable[Queue]) -> list[Queue]:
    silences = seconds_silent(session, queues)
    return [queue for queue, seconds in silences.items() if seconds > MAX_SILENCE_SECONDS]
