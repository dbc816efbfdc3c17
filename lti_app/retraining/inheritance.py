"""A copied course starts with the model that its original was using."""

from sqlalchemy import insert, literal, select
from sqlalchemy.orm import Session

from lti_app.db.audit import audit
from lti_app.db.manager import SHORTMARK
from lti_app.models import (
    Course,
    CourseTraining,
    FittedOn,
    ModelVersion,
    Origin,
    TrainingUpload,
    UploadUse,
)
from lti_app.retraining.courses import lock_trainings, training_of


def inherit_model(session: Session, course: Course) -> None:
    """Call when `copied_from_id` is set. It does nothing to a course with models of its own.

    The course gets a copy, so that nothing done in the original later changes its grading.
    """
    original = session.scalar(select(CourseTraining).filter_by(course_id=course.copied_from_id))
    if original is None:
        return
    # The original's too, or an erasure there could miss the copy that is being made.
    lock_trainings(session, [original.course_id, course.id])
    source, training = original.active, training_of(session, course)
    if source is None or source.retired:
        return
    if session.scalar(select(ModelVersion.id).filter_by(course_id=course.id).limit(1)):
        return

    training.teachers_may_retrain |= original.teachers_may_retrain
    training.every = training.every or original.every
    # The report stays behind: it leads to last term's answers.
    training.active = ModelVersion(
        course=course,
        number=1,
        name=source.name,
        origin=Origin.INHERITED,
        file=source.file,
        encoders=source.encoders,
        settings=source.settings | {"source": f"version {source.number} of {source.course.title}"},
        created_by=SHORTMARK.name,
        replaced=0,
        checked_with=source.checked_with,
    )
    session.flush()
    _copy_fitted_on(session, source, training.active)

    material = select(TrainingUpload).filter_by(course_id=source.course_id, kind=UploadUse.MATERIAL)
    for upload in session.scalars(material).all():
        kept = ("kind", "name", "count", "content", "content_hash")
        session.add(
            TrainingUpload(course_id=course.id, **{name: getattr(upload, name) for name in kept})
        )
    audit(session, SHORTMARK.name, f"Inherited {training.active.settings['source']}.", course)


def _copy_fitted_on(session: Session, source: ModelVersion, copy: ModelVersion) -> None:
    rows = select(literal(copy.id), FittedOn.mark_id, FittedOn.upload_id)
    session.execute(
        insert(FittedOn).from_select(
            ["version_id", "mark_id", "upload_id"], rows.where(FittedOn.version_id == source.id)
        )
    )
