"""Runs a training job. Safe to kill at any point: it stores one whole version, or nothing."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session, selectinload

import grader
from grader.courses.examples import Progress, TooLittleToLearn
from grader.types import ModelError
from lti_app.admin.audit import audit
from lti_app.admin.manager import SHORTMARK
from lti_app.clock import now
from lti_app.database import Database
from lti_app.errors import Refusal
from lti_app.grades.learning import learn_next
from lti_app.models import (
    Course,
    FittedOn,
    JobState,
    Mark,
    ModelVersion,
    Origin,
    Question,
    Quiz,
    TrainingJob,
    TrainingUpload,
    UploadUse,
)
from lti_app.retraining import versions
from lti_app.retraining.active import active_model
from lti_app.retraining.courses import lock_training, training_of
from lti_app.retraining.features import read_features
from lti_app.retraining.leases import Lease, Lost
from lti_app.retraining.marks import SourcedExample, double_marks, gather
from lti_app.retraining.uploads import uploads_of

if TYPE_CHECKING:
    from grader.courses.model import CourseModel

log = logging.getLogger(__name__)

# A job that has outlived this many workers may be what kills them.
MAX_TRIES = 3
LEARNING_EVERY_SECONDS = 0.5
LEARNING_FOR_SECONDS = 5


def train_next(database: Database, job_id: int | None = None, show: Progress | None = None) -> bool:
    """Run a job that is due, and say whether there was one. A command names its own job."""
    lease = Lease.claim(database, job_id)
    if lease is None:
        return False
    learning_due = 0.0

    def progress(stage: str, done: int, total: int) -> None:
        nonlocal learning_due
        lease.report(stage, done, total)
        if show:
            show(stage, done, total)
        if time.monotonic() >= learning_due:
            _let_learning_pass(database)
            learning_due = time.monotonic() + LEARNING_EVERY_SECONDS

    with lease, database() as session, suppress(Lost):
        try:
            _run(session, lease, progress)
        except Lost:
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


def _let_learning_pass(database: Database) -> None:
    """Learning from a new mark shares this queue, and a teacher is waiting for it."""
    deadline = time.monotonic() + LEARNING_FOR_SECONDS
    try:
        while time.monotonic() < deadline and learn_next(database):
            pass
    except Exception:
        log.exception("Learning failed during a training job")


def _run(session: Session, lease: Lease, progress: Progress) -> None:
    from grader.courses import report, retraining

    if lease.tries > MAX_TRIES:
        raise Refusal(f"Its worker stopped {MAX_TRIES} times. It may be short of memory.")
    job = session.get_one(TrainingJob, lease.job_id)
    course, training = job.course, training_of(session, job.course)
    imported = _imported(session, job)
    compared_with, current = versions.active_number(training), active_model(session, course.id)
    replacing = training.active if job.origin is Origin.REFITTED else None
    if job.origin is Origin.REFITTED and not (replacing and replacing.retired):
        raise Refusal("Another model was activated, so there was nothing to refit.")
    sourced = gather(session, course, only_those_of=replacing)
    examples = [each.example for each in sourced]
    material = [each for each in uploads_of(session, course) if each.kind is UploadUse.MATERIAL]
    texts, questions = [each.content for each in material], _questions(session, course)
    teachers = report.between_teachers(double_marks(session, course))
    cache = read_features(session, sourced, progress)
    session.commit()

    if imported:
        model, sourced, settings = imported, [], {"source": job.file_name}
        evidence = retraining.compare(
            examples, current, model, questions=questions, cache=cache, progress=progress
        )
    else:
        model, evidence = retraining.retrain(
            examples, current, material=texts, cache=cache, progress=progress
        )
        settings = _settings(sourced, material if model.words else [])
    version = ModelVersion(
        course_id=course.id,
        name=model.version,
        origin=job.origin,
        file=model.to_bytes(),
        encoders=model.encoders,
        created_by=job.requested_by,
        checked_with=grader.Model.base().version,
        settings=settings,
        objections=evidence.pop("objections"),
        report=evidence | {"teachers": teachers},
        compared_with=compared_with,
    )
    if _store(session, lease, course, version, sourced) and replacing:
        # A copied course may have no marks of its own yet, which is no reason to lose its model.
        is_sound = set(version.objections) <= {report.UNTESTED}
        if is_sound and lock_training(session, course).active is replacing:
            version.objections = []
            versions.activate(session, SHORTMARK, course, version.number)


def _imported(session: Session, job: TrainingJob) -> "CourseModel | None":
    from grader.courses.model import CourseModel

    if job.file is None:
        return None
    model = CourseModel.from_bytes(job.file, job.file_name)
    same = select(ModelVersion.number).filter_by(course_id=job.course_id, name=model.version)
    # It would be tested on the very marks that it was fitted on.
    if number := session.scalar(same):
        raise Refusal(f"{job.file_name} is version {number} of this course.")
    return model


def _store(
    session: Session,
    lease: Lease,
    course: Course,
    version: ModelVersion,
    sourced: Sequence[SourcedExample],
) -> bool:
    """Number and store the version, and end the job. Returns whether it was stored."""
    active = lock_training(session, course).active
    if active and not active.retired and active.name == version.name:
        message = f"The result is the same as version {active.number}, which is active."
        lease.end(session, JobState.DONE, message=message)
        return False

    mark_ids = {each.mark_id for each in sourced if each.mark_id}
    upload_ids = {each.upload_id for each in sourced if each.upload_id}
    for table, ids in ((Mark, mark_ids), (TrainingUpload, upload_ids)):
        if session.scalar(select(func.count()).where(table.id.in_(ids))) != len(ids):
            # The model holds something that has been erased meanwhile, so start over.
            lease.write(session, state=JobState.WAITING, due_at=now(), tries=0)
            return False

    latest = select(func.max(ModelVersion.number)).filter_by(course_id=course.id)
    version.number = (session.scalar(latest) or 0) + 1
    session.add(version)
    session.flush()
    for column, ids in (("mark_id", mark_ids), ("upload_id", upload_ids)):
        if ids:
            rows = [{"version_id": version.id, column: each} for each in ids]
            session.execute(insert(FittedOn), rows)
    lease.end(session, JobState.DONE, version_id=version.id)
    audit(session, SHORTMARK.name, f"Made version {version.number} ({version.name}).", course)
    return True


def _questions(session: Session, course: Course) -> list[grader.Question]:
    query = select(Question).join(Quiz).where(Quiz.course_id == course.id).order_by(Question.id)
    questions = session.scalars(query.options(selectinload(Question.wordings)))
    return [question.wording.for_grader() for question in questions]


def _settings(
    sourced: Sequence[SourcedExample], material: Sequence[TrainingUpload]
) -> dict[str, Any]:
    own = [each for each in sourced if not each.example.inherited]
    return {
        "base": grader.Model.base().version,
        "given": sum(each.mark_id is not None for each in own),
        "uploaded": sum(each.upload_id is not None for each in own),
        "inherited": len(sourced) - len(own),
        "material": [each.name for each in material],
    }
