"""Runs a training job. Safe to kill at any point: it stores one whole version, or nothing."""

import logging
import time
from contextlib import suppress

from grader.courses.examples import Progress, TooLittleToLearn
from grader.types import ModelError
from lti_app.core.errors import Refusal
from lti_app.db.audit import audit
from lti_app.db.database import Database
from lti_app.db.leases import LeaseLost
from lti_app.db.manager import SHORTMARK
from lti_app.grades.learning import let_learning_pass
from lti_app.models import JobState, TrainingJob
from lti_app.retraining.build_version import make_version
from lti_app.retraining.leases import JobLease

log = logging.getLogger(__name__)

# A job that has outlived this many workers may be what kills them.
MAX_TRIES = 3
LEARNING_EVERY_SECONDS = 0.5


def train_next(database: Database, job_id: int | None = None, show: Progress | None = None) -> bool:
    """Run a job that is due, and say whether there was one. A command names its own job."""
    lease = JobLease.claim(database, job_id)
    if lease is None:
        return False
    learning_due = 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal learning_due
        lease.report(stage, done, total)
        if show:
            show(stage, done, total)
        if time.monotonic() >= learning_due:
            let_learning_pass(database)
            learning_due = time.monotonic() + LEARNING_EVERY_SECONDS

    with lease, database() as session, suppress(LeaseLost):
        try:
            if lease.tries > MAX_TRIES:
                raise Refusal(f"Its worker stopped {MAX_TRIES} times. It may be short of memory.")
            make_version(session, lease, progress)
        except LeaseLost:
            raise
        except Exception as error:
            session.rollback()
            message = str(error)
            if not isinstance(error, TooLittleToLearn | ModelError | Refusal):
                log.exception("Training job %d failed", lease.job_id)
                message = "Shortmark failed. The training worker's log has the cause."
            lease.end(session, JobState.FAILED, message=message)
            course = session.get_one(TrainingJob, lease.job_id).course
            audit(session, SHORTMARK.name, f"Made no new version. {message}", course)
        session.commit()
    return True
