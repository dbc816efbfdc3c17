"""A training job's lease, which a thread renews for as long as the job takes."""

import logging
import threading
from datetime import datetime, timedelta
from typing import Any, Self

from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session

from lti_app.db import leases
from lti_app.db.database import Database
from lti_app.db.leases import Backlog, LeaseLost
from lti_app.models import JobState, TrainingJob

log = logging.getLogger(__name__)

JOBS = Backlog(TrainingJob, TrainingJob.due_at, timedelta(seconds=45))
RENEW_SECONDS = 1


class JobLease:
    """Within its context, a thread renews it and stores the progress."""

    def __init__(self, database: Database, lease: leases.Lease[TrainingJob]) -> None:
        self.job_id, self.tries = lease.row_id, lease.row.tries
        lease.fence = (TrainingJob.tries == self.tries) & (TrainingJob.state == JobState.RUNNING)
        self._database, self._lease = database, lease
        self._progress: dict[str, Any] = {}
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._keep, daemon=True)

    @classmethod
    def claim(cls, database: Database, job_id: int | None = None) -> Self | None:
        """Take this job if it is due, or by default the one that has waited longest."""
        only = [TrainingJob.id == job_id] if job_id else []
        start = {"state": JobState.RUNNING, "stage": "Starting", "done": 0, "total": 1}
        with database() as session:
            lease = JOBS.claim_next(session, *only, tries=TrainingJob.tries + 1, **start)
            session.commit()
        return cls(database, lease) if lease else None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join()

    def report(self, stage: str, done: int, total: int) -> None:
        if self._over.is_set():
            raise LeaseLost
        self._progress = {"stage": stage, "done": done, "total": total}

    def write(self, session: Session, due_at: datetime | None, **values: Any) -> None:
        """Change the job, provided that it is still this worker's."""
        if not self._lease.release(session, due_at, **values):
            raise LeaseLost

    def end(self, session: Session, state: JobState, **values: Any) -> None:
        self.write(session, due_at=None, state=state, file=None, **values)

    def _keep(self) -> None:
        while not self._over.wait(RENEW_SECONDS):
            try:
                with self._database.begin() as session:
                    self._lease.renew(session, **self._progress)
            except LeaseLost:
                self._over.set()
            except SQLAlchemyError as error:
                log.warning("Could not renew job %d: %s", self.job_id, type(error).__name__)
