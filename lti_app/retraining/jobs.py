"""Asking for a new version, and calling it off."""

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from grader.courses.examples import TooLittleToLearn, require_enough
from grader.courses.file import unpack
from grader.types import ModelError
from lti_app.core.clock import now
from lti_app.core.errors import Conflict, Refusal
from lti_app.db.audit import audit
from lti_app.db.database import Database
from lti_app.db.manager import SHORTMARK, Manager
from lti_app.db.queue import Queue, wake
from lti_app.files.errors import FileError, check_size, printable
from lti_app.models import Course, CourseTraining, JobState, Mark, Origin, TrainingJob
from lti_app.retraining.courses import lock_training, require_retraining
from lti_app.retraining.marks import count_new_marks, gather

UNFINISHED = TrainingJob.due_at.is_not(None)


def latest_job(session: Session, course: Course) -> TrainingJob | None:
    query = select(TrainingJob).filter_by(course_id=course.id)
    return session.scalar(query.order_by(UNFINISHED.desc(), TrainingJob.id.desc()).limit(1))


def request_retraining(session: Session, manager: Manager, course: Course) -> TrainingJob:
    require_retraining(session, manager, course)
    try:
        require_enough([each.example.marked.mark for each in gather(session, course)])
    except TooLittleToLearn as error:
        raise Refusal(str(error)) from error
    _restart_count(session, _lock_while_idle(session, course))
    audit(session, manager.name, "Asked for retraining.", course)
    return add_job(session, manager, course, Origin.TRAINED)


def request_import(
    session: Session, manager: Manager, course: Course, data: bytes, name: str
) -> TrainingJob:
    """A worker checks that the model fits this release, and compares it like any candidate."""
    manager.require_admin("import a model")
    require_retraining(session, manager, course)
    name = printable(name)
    try:
        check_size(data, name)
        unpack(data, name)
    except FileError as error:
        raise Refusal(f"{error}.") from error
    except ModelError as error:
        raise Refusal(str(error)) from error
    _lock_while_idle(session, course)
    audit(session, manager.name, f"Asked to import {name}.", course)
    job = add_job(session, manager, course, Origin.IMPORTED)
    job.file, job.file_name = data, name
    return job


def cancel(session: Session, manager: Manager, course: Course) -> None:
    require_retraining(session, manager, course)
    cancelled = session.scalars(
        update(TrainingJob)
        .where(TrainingJob.course_id == course.id, UNFINISHED)
        .values(state=JobState.CANCELLED, due_at=None, file=None, message="It was cancelled.")
        .returning(TrainingJob.id)
    ).all()
    if not cancelled:
        raise Conflict("There is nothing to cancel: no retraining is under way.")
    audit(session, manager.name, "Cancelled retraining.", course)


def add_job(session: Session, manager: Manager, course: Course, origin: Origin) -> TrainingJob:
    job = TrainingJob(course=course, origin=origin, requested_by=manager.name, due_at=now())
    session.add(job)
    session.flush()
    wake(session, Queue.TRAINING)
    return job


def schedule_next(database: Database) -> bool:
    """Ask for retraining in a course that has gathered enough new marks, if there is one."""
    busy = select(TrainingJob.course_id).where(UNFINISHED)
    scheduled = select(CourseTraining).where(
        CourseTraining.every.is_not(None), CourseTraining.course_id.not_in(busy)
    )
    with database.begin() as session:
        for training in session.scalars(scheduled.order_by(CourseTraining.course_id)).all():
            # Asked again under the lock, as another worker may have been quicker.
            if _is_due(session, training) and _is_due(
                session, lock_training(session, training.course)
            ):
                description = f"Asked for retraining, as it does every {training.every:,} marks."
                audit(session, SHORTMARK.name, description, training.course)
                _restart_count(session, training)
                add_job(session, SHORTMARK, training.course, Origin.TRAINED)
                return True
    return False


def _is_due(session: Session, training: CourseTraining) -> bool:
    new = count_new_marks(session, training.course_id, training.last_mark_id)
    return training.every is not None and new >= training.every


def _restart_count(session: Session, training: CourseTraining) -> None:
    training.last_mark_id = session.scalar(select(func.max(Mark.id))) or 0


def _lock_while_idle(session: Session, course: Course) -> CourseTraining:
    training = lock_training(session, course)
    if (job := latest_job(session, course)) and job.due_at:
        raise Conflict("A new version is already being made. Wait for it, or cancel it.")
    return training
