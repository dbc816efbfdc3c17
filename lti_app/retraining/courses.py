"""A course's choices about retraining, and who may retrain it."""

from collections.abc import Iterable

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_app.core.errors import Forbidden, Refusal
from lti_app.db.audit import audit
from lti_app.db.manager import Manager
from lti_app.db.rows import get_or_create
from lti_app.models import Course, CourseTraining

MIN_BETWEEN_RETRAININGS = 10
MAX_BETWEEN_RETRAININGS = 100_000


def training_of(session: Session, course: Course) -> CourseTraining:
    """For reading: a course that has no row yet gets the defaults, unsaved."""
    stored = session.scalar(select(CourseTraining).filter_by(course_id=course.id))
    return stored or CourseTraining(
        teachers_may_retrain=False, uses_inherited_marks=True, last_mark_id=0
    )


def lock_training(session: Session, course: Course) -> CourseTraining:
    """Wait for other writers to this course's models, and forget what was read before."""
    training = get_or_create(session, CourseTraining, course_id=course.id)
    session.flush()
    session.connection().execute(
        update(CourseTraining).filter_by(id=training.id).values(every=CourseTraining.every)
    )
    session.expire_all()
    return training


def lock_trainings(session: Session, course_ids: Iterable[int]) -> None:
    """Take several courses' locks in the one order that cannot deadlock."""
    for course_id in sorted(set(course_ids)):
        lock_training(session, session.get_one(Course, course_id))


def may_retrain(session: Session, manager: Manager, course: Course) -> bool:
    return manager.is_admin or training_of(session, course).teachers_may_retrain


def require_retraining(session: Session, manager: Manager, course: Course) -> None:
    manager.find_course(session, course.id)
    if not may_retrain(session, manager, course):
        raise Forbidden("Your administrator has not allowed teachers to retrain this course.")


def configure(
    session: Session,
    manager: Manager,
    course: Course,
    *,
    teachers_may_retrain: bool,
    uses_inherited_marks: bool,
    every: int | None,
) -> None:
    manager.require_admin("change these settings")
    require_retraining(session, manager, course)
    if every is not None and not MIN_BETWEEN_RETRAININGS <= every <= MAX_BETWEEN_RETRAININGS:
        raise Refusal(
            f"The number of new marks must be from {MIN_BETWEEN_RETRAININGS} "
            f"to {MAX_BETWEEN_RETRAININGS:,}."
        )
    training = lock_training(session, course)
    training.teachers_may_retrain = teachers_may_retrain
    training.uses_inherited_marks = uses_inherited_marks
    training.every = every
    audit(session, manager.name, f"Changed the settings. {describe(training)}", course)


def describe(training: CourseTraining) -> str:
    return " ".join(
        [
            f"Teachers {'may' if training.teachers_may_retrain else 'may not'} retrain.",
            f"Retrains every {training.every:,} marks." if training.every else "No schedule.",
            f"Inherited marks are {'used' if training.uses_inherited_marks else 'left out'}.",
        ]
    )
