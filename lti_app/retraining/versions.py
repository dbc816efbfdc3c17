"""Choosing which of a course's models is active. Version 0 is the base model."""

from collections.abc import Sequence

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_app.core.errors import Conflict, NotFound
from lti_app.db.audit import audit
from lti_app.db.locks import lock_quizzes
from lti_app.db.manager import Manager
from lti_app.db.rows import is_id
from lti_app.grades.learning import request_learning
from lti_app.models import Course, CourseTraining, ModelVersion, Question, Quiz
from lti_app.retraining.courses import lock_training, require_retraining
from lti_app.retraining.phrases import title_of


def active_number(training: CourseTraining) -> int:
    """The version that grades. The base model stands in for one that is retired."""
    return training.active.number if training.active and not training.active.retired else 0


def versions_of(session: Session, course: Course) -> Sequence[ModelVersion]:
    query = select(ModelVersion).filter_by(course_id=course.id)
    return session.scalars(query.order_by(ModelVersion.number.desc())).all()


def find_version(session: Session, course: Course, number: int) -> ModelVersion:
    query = select(ModelVersion).filter_by(course_id=course.id, number=number)
    if is_id(number) and (version := session.scalar(query)):
        return version
    raise NotFound(f"This course has no version {number}.")


def objections_to(version: ModelVersion, training: CourseTraining) -> list[str]:
    """What an admin must overrule to activate it. Going back to a version needs no evidence."""
    if version.replaced is not None:
        return []
    if version.compared_with == active_number(training):
        return version.objections
    stale = (
        f"It was compared with {title_of(version.compared_with)}, and the course now uses "
        f"{title_of(active_number(training))}. Retrain to compare with that."
    )
    return [*version.objections, stale]


def state_of(version: ModelVersion, training: CourseTraining) -> str:
    if version.retired:
        return "Retired"
    if version is training.active:
        return "Active"
    if version.replaced is not None:
        return "Was active"
    return "Not recommended" if objections_to(version, training) else "Candidate"


def activate(
    session: Session, manager: Manager, course: Course, number: int, *, insist: bool = False
) -> None:
    require_retraining(session, manager, course)
    quiz_ids = lock_open_quizzes(session, course)
    training = lock_training(session, course)
    version = find_version(session, course, number) if number else None
    if version is training.active and not (version and version.retired):
        return
    description = f"Activated {title_of(number)}."
    if version:
        _require_usable(version)
        if objections := " ".join(objections_to(version, training)):
            if not insist:
                raise Conflict(
                    f"Version {number} was not activated. {objections} An administrator may insist."
                )
            manager.require_admin("insist on a version that its report speaks against")
            description = f"Insisted on version {number}, despite this: {objections}"
        version.replaced = active_number(training)
    training.active = version
    audit(session, manager.name, description, course)
    _reassess(session, quiz_ids)


def rollback_target(session: Session, course: Course, training: CourseTraining) -> int:
    number = training.active.replaced if training.active else 0
    return number if number and not find_version(session, course, number).retired else 0


def roll_back(
    session: Session, manager: Manager, course: Course, *, seen_number: int | None = None
) -> int:
    """Return to what the active version replaced, and give that one's number."""
    require_retraining(session, manager, course)
    quiz_ids = lock_open_quizzes(session, course)
    training = lock_training(session, course)
    if training.active is None:
        raise Conflict("This course uses the base model, so there is nothing to roll back.")
    if seen_number not in (None, training.active.number):
        raise Conflict("The active model has changed since this page was loaded.")
    number = rollback_target(session, course, training)
    description = f"Rolled back from version {training.active.number} to {title_of(number)}."
    training.active = find_version(session, course, number) if number else None
    audit(session, manager.name, description, course)
    _reassess(session, quiz_ids)
    return number


def export(session: Session, manager: Manager, course: Course, number: int) -> bytes:
    require_retraining(session, manager, course)
    version = find_version(session, course, number)
    _require_usable(version)
    audit(session, manager.name, f"Exported version {number}.", course)
    return version.file


def lock_open_quizzes(session: Session, course: Course) -> Sequence[int]:
    """A change of model writes to these, and quizzes are locked before a course's models."""
    ids = session.scalars(select(Quiz.id).filter_by(course_id=course.id, finalised_at=None)).all()
    lock_quizzes(session, ids)
    return ids


def _reassess(session: Session, quiz_ids: Sequence[int]) -> None:
    """Have the active model assess existing answers. Its results wait for a confirmed regrade."""
    # Read afresh, as a quiz may have been deleted while its lock was waited for.
    for question in session.scalars(select(Question).where(Question.quiz_id.in_(quiz_ids))).all():
        request_learning(session, question)


def _require_usable(version: ModelVersion) -> None:
    if version.retired:
        raise Conflict(f"Version {version.number} can no longer be used. {version.retired}")
