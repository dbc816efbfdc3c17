"""Makes the version that a job asks for, and stores it whole or not at all. Workers only."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import func, insert, select
from sqlalchemy.orm import Session, selectinload

import grader
from grader.courses.examples import CourseMark, Progress, TooLittleToLearn, require_enough
from lti_app.core.clock import now
from lti_app.core.errors import Refusal
from lti_app.db.audit import audit
from lti_app.db.manager import SHORTMARK
from lti_app.grades.active_model import active_model
from lti_app.models import (
    Course,
    FittedOn,
    JobState,
    ModelVersion,
    Origin,
    Question,
    Quiz,
    TrainingJob,
    TrainingUpload,
    UploadUse,
)
from lti_app.retraining import versions
from lti_app.retraining.courses import lock_training, training_of
from lti_app.retraining.evidence import double_marks, has_head_start
from lti_app.retraining.features import read_features
from lti_app.retraining.leases import JobLease
from lti_app.retraining.marks import SourcedExample, gather, still_exist
from lti_app.retraining.retiring import ERASED
from lti_app.retraining.uploads import uploads_of

if TYPE_CHECKING:
    from grader.courses.model import CourseModel


def make_version(session: Session, lease: JobLease, progress: Progress) -> None:
    from grader.courses import report, retraining

    job = session.get_one(TrainingJob, lease.job_id)
    course, training = job.course, training_of(session, job.course)
    imported = _imported(session, job)
    compared_with, current = versions.active_number(training), active_model(session, course.id)
    replacing = training.active if job.origin is Origin.REFITTED else None
    if job.origin is Origin.REFITTED and not (replacing and replacing.retired):
        raise Refusal("Another model was activated, so there was nothing to refit.")
    sourced = gather(session, course, only_those_of=replacing)
    examples = [each.example for each in sourced]
    if replacing:
        _check_refittable(replacing, examples)
    head_start = has_head_start(training.active, examples)
    uploads = uploads_of(session, course)
    settings = _settings(sourced, uploads)
    material = [each.content for each in uploads if each.kind is UploadUse.MATERIAL]
    questions = _questions(session, course)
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
            examples, current, material=material, cache=cache, progress=progress
        )
    version = ModelVersion(
        course_id=course.id,
        name=model.version,
        origin=job.origin,
        file=model.to_bytes(),
        encoders=model.encoders,
        created_by=job.requested_by,
        checked_with=grader.Model.base().version,
        settings=settings | {"second_reader": model.model.second_reader},
        objections=evidence.pop("objections"),
        report=evidence | {"teachers": teachers, "head_start": head_start},
        compared_with=compared_with,
    )
    if replacing:
        versions.lock_open_quizzes(session, course)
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
    if session.scalar(select(ModelVersion.id).filter_by(name=model.version, retired=ERASED)):
        raise Refusal(f"{job.file_name} can no longer be used. {ERASED}")
    return model


def _check_refittable(retired: ModelVersion, examples: Sequence[CourseMark]) -> None:
    try:
        require_enough([example.marked.mark for example in examples])
    except TooLittleToLearn as error:
        raise Refusal(
            f"Too few of the marks behind version {retired.number} are here to refit it."
        ) from error


def _store(
    session: Session,
    lease: JobLease,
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

    if not still_exist(session, sourced):
        # The model holds something that has been erased meanwhile, so start over.
        lease.write(session, state=JobState.WAITING, due_at=now(), tries=0)
        return False

    latest = select(func.max(ModelVersion.number)).filter_by(course_id=course.id)
    version.number = (session.scalar(latest) or 0) + 1
    session.add(version)
    session.flush()
    for column in ("mark_id", "upload_id"):
        if ids := {getattr(each, column) for each in sourced} - {None}:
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
    sourced: Sequence[SourcedExample], uploads: Sequence[TrainingUpload]
) -> dict[str, Any]:
    own = [each for each in sourced if not each.example.inherited]
    used = {each.upload_id for each in own}
    return {
        "base": grader.Model.base().version,
        "given": sum(each.mark_id is not None for each in own),
        "uploaded": sum(each.upload_id is not None for each in own),
        "inherited": len(sourced) - len(own),
        # By name, as the link to an upload goes when it is removed.
        "uploads": [each.name for each in uploads if each.id in used],
        "material": [each.name for each in uploads if each.kind is UploadUse.MATERIAL],
    }
