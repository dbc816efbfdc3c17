"""Versions that can no longer be used: after an upgrade, or after a student's erasure.

While the active version is retired the base model grades, and a job refits it from its marks.
"""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

import grader
from grader.types import ModelError
from lti_app.db.audit import audit
from lti_app.db.database import Database
from lti_app.db.manager import SHORTMARK
from lti_app.grades.active_model import load
from lti_app.models import (
    Answer,
    Attempt,
    FittedOn,
    Mark,
    ModelVersion,
    Origin,
    Participant,
    Quiz,
)
from lti_app.retraining.courses import lock_training, lock_trainings
from lti_app.retraining.jobs import add_job

ERASED = "It had learnt from a student whose work has been erased."


def check_next_version(database: Database) -> bool:
    """Try one version that this release has not loaded yet. Returns whether there was any."""
    with database.begin() as session:
        base = grader.Model.base().version
        unchecked = (ModelVersion.checked_with != base) & (ModelVersion.retired != ERASED)
        version = session.scalar(select(ModelVersion).where(unchecked).limit(1))
        if version is None:
            return False
        lock_training(session, version.course)
        if version.checked_with != base and version.retired != ERASED:
            version.checked_with = base
            try:
                has_newer_reader = not load(version).model.is_on_newest_reader
                version.settings = version.settings | {"has_newer_reader": has_newer_reader}
                version.retired = ""
            except ModelError as error:
                _retire(session, version, str(error))
    return True


def forget_participants(session: Session, participant_ids: Sequence[int]) -> None:
    """Destroy the versions that hold these participants' answers.

    Call it once, holding their quizzes' locks, in the transaction that deletes the answers.
    """
    # First lock the courses that can learn from them, or a job could store one more meanwhile.
    is_theirs = Participant.id.in_(participant_ids)
    own = select(Quiz.course_id).join(Participant).where(is_theirs)
    heirs = select(ModelVersion.course_id).where(_holds(is_theirs))
    lock_trainings(session, session.scalars(own.union(heirs)).all())

    holding = select(ModelVersion).where(_holds(is_theirs))
    for version in session.scalars(holding.order_by(ModelVersion.course_id, ModelVersion.id)).all():
        lock_training(session, version.course)
        version.file, version.report = b"", None
        _retire(session, version, ERASED)


def _holds(participants: ColumnElement[bool]) -> ColumnElement[bool]:
    names = (
        select(ModelVersion.name)
        .join(FittedOn)
        .join(Mark, Mark.id == FittedOn.mark_id)
        .join(Mark.answer)
        .join(Answer.attempt)
        .join(Attempt.participant)
        .where(participants)
        .correlate(None)
    )
    return ModelVersion.name.in_(names) & (ModelVersion.retired != ERASED)


def _retire(session: Session, version: ModelVersion, reason: str) -> None:
    was_usable, version.retired = not version.retired, reason
    if was_usable:
        description = f"Retired version {version.number}. {reason}"
        audit(session, SHORTMARK.name, description, version.course)
        if lock_training(session, version.course).active is version:
            add_job(session, SHORTMARK, version.course, Origin.REFITTED)
