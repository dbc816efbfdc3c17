"""A worker's hold on a training job. If it dies, the hold lapses and another starts over."""

import logging
import threading
from datetime import timedelta
from typing import Any, Self

from sqlalchemy import select, update
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from lti_app.core.clock import now
from lti_app.db.database import Database
from lti_app.models import JobState, TrainingJob

log = logging.getLogger(__name__)

LEASE = timedelta(seconds=45)
RENEW_SECONDS = 1


class Lost(Exception):
    """The job was cancelled, or has passed to another worker."""


class Lease:
    """Within its context, a thread renews it and stores the progress."""

    def __init__(self, database: Database, job_id: int, tries: int) -> None:
        self.job_id, self.tries = job_id, tries
        self._database = database
        self._progress: dict[str, Any] = {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._keep, daemon=True)

    @classmethod
    def claim(cls, database: Database, job_id: int | None = None) -> Self | None:
        """Take this job if it is due, or by default the one that has waited longest."""
        is_due = TrainingJob.due_at <= now()
        with database.begin() as session:
            first = select(TrainingJob.id).where(is_due).order_by(TrainingJob.due_at).limit(1)
            if (job_id := job_id or session.scalar(first)) is None:
                return None
            tries = session.scalar(
                update(TrainingJob)
                .where(TrainingJob.id == job_id, is_due)
                .values(state=JobState.RUNNING, due_at=now() + LEASE, tries=TrainingJob.tries + 1)
                .values(stage="Starting", done=0, total=1)
                .returning(TrainingJob.tries)
            )
        return cls(database, job_id, tries) if tries else None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    def report(self, stage: str, done: int, total: int) -> None:
        if self._over.is_set():
            raise Lost
        self._progress = {"stage": stage, "done": done, "total": total}

    def write(self, session: Session, **values: Any) -> None:
        """Change the job, provided that it is still this worker's."""
        is_held = session.scalar(
            update(TrainingJob)
            .filter_by(id=self.job_id, tries=self.tries, state=JobState.RUNNING)
            .values(values)
            .returning(TrainingJob.id)
        )
        if not is_held:
            raise Lost

    def end(self, session: Session, state: JobState, **values: Any) -> None:
        self.write(session, state=state, due_at=None, file=None, **values)

    def _keep(self) -> None:
        while not self._over.wait(RENEW_SECONDS):
            try:
                with self._database.begin() as session:
                    self.write(session, due_at=now() + LEASE, **self._progress)
            except Lost:
                self._over.set()
            except SQLAlchemyError as error:
                log.warning("Could not renew job %d: %s", self.job_id, type(error).__name__)
